#include <gtest/gtest.h>

#include <random>

#include "filter/bloom/checked_file.h"
#include "filter/bloom/file_journal.h"
#include "filter/bloom/scalable_filter.h"
#include "tests/support/files.h"
#include "tests/support/keys.h"

namespace bloomfront::testing {
namespace {

using Snapshot = Opening::Snapshot;

std::vector<std::string> stage_bytes(const ScalableFilter& chain) {
  std::vector<std::string> all;
  for (const Stage& stage : chain.stages()) {
    const auto bytes = stage.filter.bytes();
    all.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return all;
}

void save_whole(ScalableFilter& chain, const std::filesystem::path& path) {
  SnapshotWriter writer(chain, path);
  while (!writer.step()) {
  }
  writer.publish();
}

void expect_under_target_while_growing(ScalableFilter& chain, double target) {
  const auto keys = numbered_keys(0, 1'000'000);
  const auto strangers = numbered_keys(kStrangers, 100'000);
  for (std::size_t done = 0; done < keys.size();) {
    const std::uint64_t room = chain.chain_stats().capacity - chain.keys();
    const std::size_t size = std::clamp<std::size_t>(room, 1, keys.size() - done);
    insert_all(chain, std::span(keys).subspan(done, size));
    done += size;
    if (chain.keys() < chain.chain_stats().capacity) continue;
    const double allowed = target * strangers.size();
    EXPECT_LE(count_found(chain, strangers), allowed + sampling_error(allowed)) << done;
    EXPECT_LE(chain.chain_stats().error_rate, target);
  }
  const ChainStats stats = chain.chain_stats();
  const double expected = stats.error_rate * strangers.size();
  EXPECT_NEAR(count_found(chain, strangers), expected, sampling_error(expected));
  EXPECT_NEAR(keys.size() - chain.keys(), stats.predicted_false_drops,
              sampling_error(stats.predicted_false_drops) + 0.02 * stats.predicted_false_drops);
}

TEST(Chain, StaysUnderTargetAsItGrowsAndFolds_C3) {
  for (const Layout layout : {Layout::kBlocked, Layout::kClassic}) {
    FileJournal journal;
    ScalableFilter chain({.capacity = 1000, .error_rate = 0.01, .layout = layout}, journal);
    expect_under_target_while_growing(chain, 0.01);
    EXPECT_GT(chain.chain_stats().folds, 5);
    const auto reader = journal.read(0, journal.size());
    for (auto run = reader->next(); !run.empty(); run = reader->next()) {
      ASSERT_EQ(count_found(chain, run), run.size());
    }
  }
}

TEST(Chain, StaysUnderTargetWithoutAJournal_C3) {
  ScalableFilter chain({.capacity = 1000, .error_rate = 0.01, .growth = 2});
  expect_under_target_while_growing(chain, 0.01);
  EXPECT_EQ(chain.stages().size(), 11);
  EXPECT_EQ(count_found(chain, numbered_keys(0, 1'000'000)), 1'000'000);
}

TEST(Chain, ATinyFirstStageKeepsItsRate_C4) {
  const auto strangers = numbered_keys(kStrangers, 10'000'000);
  for (const Layout layout : {Layout::kBlocked, Layout::kClassic}) {
    for (const std::uint64_t capacity : {1, 2, 10, 100}) {
      ScalableFilter chain({.capacity = capacity, .error_rate = 1e-7, .layout = layout});
      insert_all(chain, numbered_keys(0, capacity));
      EXPECT_EQ(chain.stages().size(), 1);
      EXPECT_LE(count_found(chain, strangers), 5) << capacity;
    }
  }
}

TEST(Chain, ARepeatUsesNoCapacity) {
  ScalableFilter chain({.capacity = 100});
  for (int round = 0; round < 3; ++round) insert_all(chain, numbered_keys(0, 100));
  EXPECT_EQ(chain.keys(), 100);
  EXPECT_EQ(chain.stages().size(), 1);
}

TEST(Chain, BatchSizesChangeNeitherAnswersNorBits) {
  std::mt19937_64 random(1);
  std::vector<Fingerprint> keys(120'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = numbered_key(random() % (i + 1));
  for (const std::uint32_t max_stages : {1, 2, 4}) {
    const FilterOptions options{.capacity = 50, .error_rate = 0.05, .max_stages = max_stages};
    FileJournal journal;
    ScalableFilter whole(options, journal);
    const auto expected = insert_all(whole, keys);
    for (const std::size_t most : {1, 7, 3000}) {
      FileJournal other_journal;
      ScalableFilter split(options, other_journal);
      std::vector<std::uint8_t> fresh(keys.size());
      for (std::size_t done = 0, size = 0; done < keys.size(); done += size) {
        size = std::min(keys.size() - done, 1 + random() % most);
        split.insert(std::span(keys).subspan(done, size), std::span(fresh).subspan(done));
        ASSERT_LE(split.stages().size(), max_stages + 1);
      }
      EXPECT_TRUE(fresh == expected);
      EXPECT_TRUE(stage_bytes(split) == stage_bytes(whole));
    }
    EXPECT_TRUE(stage_bytes(ScalableFilter(options, journal)) == stage_bytes(whole));
    EXPECT_EQ(forecast(options, whole.keys()).chain.bytes.count * 8, whole.stats().bits.count);
  }
}

TEST(Chain, AFoldInPlaceGivesTheSameBitsAsOneInTheBackground) {
  const auto keys = numbered_keys(0, 200'000);
  FilterOptions options{.capacity = 1000, .error_rate = 1e-3, .max_memory = Bytes{100'000'000}};
  FileJournal journal;
  ScalableFilter roomy(options, journal);
  insert_all(roomy, keys);
  ASSERT_GT(roomy.chain_stats().peak_bytes, roomy.chain_stats().bytes);
  FileJournal other_journal;
  ScalableFilter tight(options, other_journal);
  tight.reserve(Bytes{100'000'000 - roomy.chain_stats().bytes.count});
  insert_all(tight, keys);
  EXPECT_TRUE(stage_bytes(tight) == stage_bytes(roomy));
}

TEST(Chain, RefusesAFirstStageOverTheLimit_C5) {
  try {
    const ScalableFilter chain({.capacity = 1'000'000'000, .max_memory = Bytes{1'000'000}});
    FAIL();
  } catch (const MemoryLimitError& error) {
    EXPECT_NE(std::string(error.what()).find(" GB to start, but filter.max-memory is 1 MB"),
              std::string::npos);
  }
}

TEST(Chain, StopsAtTheLimitWithNothingLostAndResumesUnderAHigherOne_C5) {
  const TempDir directory;
  FilterOptions options{.capacity = 1000, .error_rate = 1e-4, .max_memory = Bytes{300'000}};
  const auto keys = numbered_keys(0, 200'000);
  std::vector<std::uint8_t> fresh(keys.size());
  FileJournal journal;
  ScalableFilter chain(options, journal);
  EXPECT_THROW(chain.insert(keys, fresh), MemoryLimitError);
  EXPECT_EQ(std::count(fresh.begin(), fresh.end(), 1), journal.size());
  EXPECT_EQ(forecast(options, keys.size()).stops_at, journal.size());
  EXPECT_LE(chain.chain_stats().peak_bytes, options.max_memory);
  EXPECT_GT(chain.chain_stats().bytes.count, 295'000);
  EXPECT_LE(chain.chain_stats().error_rate, 1e-4);
  EXPECT_THROW(save_whole(chain, directory / "snapshot"), std::logic_error);
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));

  options.max_memory = Bytes{3'000'000};
  ScalableFilter resumed(options, journal);
  const auto again = insert_all(resumed, keys);
  for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_FALSE(fresh[i] && again[i]);
  EXPECT_GT(resumed.keys(), 199'950);
}

TEST(Growth, AveragesAtMostFortyBitsAKeyUpToABillionInFiveGigabytes) {
  Growth growth({.error_rate = 1e-6, .max_memory = Bytes{5'000'000'000}});
  double sum = 0;
  int samples = 0;
  for (std::uint64_t keys = 1'000'000; keys <= 1'000'000'000; keys += keys / 100) {
    growth.advance_to(keys);
    sum += 8.0 * growth.bytes().count / keys;
    ++samples;
  }
  EXPECT_LE(sum / samples, 40);
}

TEST(Growth, EveryCornerOfTheOptionsKeepsTheTarget) {
  for (const double rate : {kMinErrorRate, kMaxErrorRate}) {
    for (const double tightening : {kMinTightening, kMaxTightening}) {
      for (const double growth : {kMinGrowth, kMaxGrowth}) {
        for (const std::uint32_t max_stages : {1U, kMaxStages}) {
          const ChainStats chain =
              forecast({1, rate, growth, tightening, max_stages}, 1'000'000).chain;
          double full = 0;
          for (const StageStats& stage : chain.stages) full += stage.full_error_rate;
          EXPECT_LE(full, rate) << tightening << ' ' << growth << ' ' << max_stages;
          EXPECT_TRUE(std::isfinite(chain.predicted_false_drops));
        }
      }
    }
  }
  EXPECT_GT(forecast({}, kMaxCapacity).chain.bytes.count, kMaxCapacity * 5);
  EXPECT_THROW(Growth({.error_rate = std::nan("")}), std::invalid_argument);
  EXPECT_THROW(Growth({.growth = 1}), std::invalid_argument);
}

class SavedChainTest : public ::testing::Test {
 protected:
  void grow_to(std::uint64_t keys) {
    insert_all(chain_, numbered_keys(offered_, keys - offered_));
    offered_ = keys;
  }

  Opening reopen() {
    const ScalableFilter reopened(options_, journal_, path_);
    EXPECT_TRUE(stage_bytes(reopened) == stage_bytes(chain_));
    return reopened.opening();
  }

  TempDir directory_;
  std::filesystem::path path_ = directory_ / "snapshot";
  FilterOptions options_{.capacity = 1000, .seed = 7};
  FileJournal journal_;
  ScalableFilter chain_{options_, journal_};
  std::uint64_t offered_ = 0;
};

TEST_F(SavedChainTest, LoadsTheSnapshotAndReplaysOnlyTheTail) {
  grow_to(1600);
  EXPECT_EQ(reopen().snapshot, Snapshot::kMissing);
  save_whole(chain_, path_);
  grow_to(2000);
  const Opening opening = reopen();
  EXPECT_EQ(opening.snapshot, Snapshot::kLoaded);
  EXPECT_EQ(opening.replayed, 400);
}

TEST_F(SavedChainTest, KeysAndFoldsBetweenTheStepsAreHarmless) {
  std::mt19937_64 random(2);
  while (offered_ < 60'000) {
    SnapshotWriter writer(chain_, path_);
    while (!writer.step(Bytes{1000 + offered_}))
      grow_to(offered_ + random() % (50 + offered_ / 20));
    writer.publish();
    grow_to(offered_ + random() % (50 + offered_ / 10));
    ASSERT_EQ(reopen().snapshot, Snapshot::kLoaded);
  }
}

TEST_F(SavedChainTest, IsDueOnlyWhenItSavesWork) {
  grow_to(100'000);
  EXPECT_FALSE(chain_.snapshot_due());
  grow_to(300'000);
  EXPECT_TRUE(chain_.snapshot_due());
  save_whole(chain_, path_);
  EXPECT_FALSE(chain_.snapshot_due());
  EXPECT_FALSE(ScalableFilter(options_, journal_, path_).snapshot_due());
}

TEST_F(SavedChainTest, RebuildsAfterAnyDamage_C6) {
  grow_to(1600);
  save_whole(chain_, path_);
  const std::string sound = read_file(path_);
  std::vector<std::string> damaged{"", sound.substr(0, 20), sound.substr(0, sound.size() - 1),
                                   sound + 'x', std::string(sound).replace(16, 8, 8, '\x7f')};
  for (std::size_t at = 0; at < sound.size(); at += at < 40 || at + 120 > sound.size() ? 1 : 97) {
    damaged.push_back(sound);
    damaged.back()[at] ^= 1;
  }
  for (const std::string& bytes : damaged) {
    write_file(path_, bytes);
    const Opening opening = reopen();
    ASSERT_EQ(opening.snapshot, Snapshot::kDamaged);
    EXPECT_EQ(opening.replayed, 1600);
    EXPECT_TRUE(opening.message.starts_with(path_.string()));
  }
}

TEST_F(SavedChainTest, DropsASnapshotWithKeysThatTheJournalLost) {
  grow_to(500);
  SnapshotWriter writer(chain_, path_);
  grow_to(900);
  while (!writer.step()) {
  }
  writer.publish();
  FileJournal shorter;
  shorter.append(numbered_keys(0, 700));
  const ScalableFilter reopened(options_, shorter, path_);
  EXPECT_EQ(reopened.opening().snapshot, Snapshot::kAhead);
  EXPECT_EQ(count_found(reopened, numbered_keys(0, 900)), 700);
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST_F(SavedChainTest, RetuningRebuildsWithProgressAndForgetsNothing) {
  grow_to(100'000);
  for (const FilterOptions& other :
       {FilterOptions{.capacity = 5000, .seed = 7},
        FilterOptions{.capacity = 1000, .error_rate = 1e-4, .seed = 7},
        FilterOptions{.capacity = 1000, .layout = Layout::kClassic, .seed = 7}}) {
    save_whole(chain_, path_);
    std::uint64_t left = 1;
    const ScalableFilter retuned(other, journal_, path_,
                                 [&](auto done, auto total) { left = total - done; });
    EXPECT_EQ(retuned.opening().snapshot, Snapshot::kOtherOptions);
    EXPECT_EQ(left, 0);
    EXPECT_EQ(count_found(retuned, numbered_keys(0, 100'000)), 100'000);
  }
}

}  // namespace
}  // namespace bloomfront::testing
