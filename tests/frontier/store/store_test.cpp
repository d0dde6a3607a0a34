#include <gtest/gtest.h>

#include <deque>

#include "frontier/core/lines.h"
#include "frontier/core/queues.h"
#include "frontier/store/fast_crc.h"
#include "frontier/store/snapshots.h"
#include "tests/frontier/rig.h"
#include "tests/frontier/store/simulation.h"

namespace bloomfront::testing {
namespace {

class Schedules : public ::testing::TestWithParam<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Seeded, Schedules, ::testing::Range<std::uint64_t>(0, 4));

TEST_P(Schedules, OneFrontierKeepsItsPromises) {
  for (std::uint64_t seed = GetParam(); seed < 2000; seed += 4) {
    ASSERT_EQ(simulate({.seed = seed}), "") << "seed " << seed;
  }
}

TEST_P(Schedules, ThreeShardsLoseNothingAndNeverEndEarly) {
  for (std::uint64_t seed = GetParam(); seed < 300; seed += 4) {
    ASSERT_EQ(simulate({.seed = seed, .shards = 3}), "") << "seed " << seed;
  }
}

std::string first_broken_promise(SimulationOptions options) {
  for (; options.seed < 200; ++options.seed) {
    if (std::string broken = simulate(options); !broken.empty()) return broken;
  }
  return {};
}

TEST(Simulation, CatchesAWriteThatIsNotAtomic) {
  EXPECT_NE(first_broken_promise({.tear_writes = true}), "");
}

TEST(Simulation, CatchesAnOutboxThatDoesNotWaitForTheDisk) {
  EXPECT_NE(first_broken_promise({.shards = 3, .pretend_synced = true}), "");
}

TEST(Queues, AgreeWithAModelOverManyPagesThroughRestarts_C12) {
  const TempDir temp;
  std::mt19937_64 random(3);
  std::map<std::pair<OriginId, LaneId>, std::deque<std::string>> model;
  std::map<OriginId, std::map<Ticket, std::string>> taken;
  std::uint64_t pushed = 0;
  for (int run = 0; run < 12; ++run) {
    Directory directory(temp.path(), Directory::Access::kOwn);
    Store store(directory);
    Queues queues(store, {40'000, 0, 1 << 20, 20'000, 10'000});
    for (int step = 0; step < 6000; ++step) {
      const OriginId id = queues.find_or_add(
          "http://h" + std::to_string(random() % (random() % 2 ? 3 : 50 * (run + 1))));
      const auto lane = static_cast<LaneId>(random() % 5 == 0 ? 3 : 0);
      std::deque<std::string>& expected = model[{id, lane}];
      ASSERT_EQ(queues[id].size_of(lane), expected.size());
      ASSERT_EQ(queues[id].taken.size(), taken[id].size());
      if (random() % 12 >= static_cast<unsigned>(run)) {
        expected.push_back("/" + std::to_string(++pushed) + std::string(random() % 200, 'x'));
        queues.push(id, lane, {.target = expected.back()});
      } else if (!expected.empty()) {
        taken[id][queues.take(id, lane).ticket] = expected.front();
        expected.pop_front();
      }
      if (taken[id].size() > random() % 4) {
        const auto some =
            std::next(taken[id].begin(), static_cast<int>(random() % taken[id].size()));
        ASSERT_EQ(Entry::decode(queues.taken(id, some->first).entry).target, some->second);
        queues.finish(id, some->first, true);
        taken[id].erase(some);
      }
      if (random() % 20 != 0 && step != 5999) continue;
      queues.end_batch();
      store.commit();
    }
  }
}

std::string numbered_urls(int from, int to) {
  std::string urls;
  for (int i = from; i < to; ++i)
    urls += "http://h" + std::to_string(i % 9) + ".test/" + std::to_string(i) + '\n';
  return urls;
}

void add_in_batches(Rig& rig, int count) {
  for (int from = 0; from < count; from += 5000) {
    rig.frontier().add_seeds(numbered_urls(from, std::min(from + 5000, count)), 0, kRigStart);
    rig.step(kRigStart);
  }
  rig.sync();
}

TEST(Retuning, ForgetsNothing) {
  Rig rig;
  rig.open(kRigStart);
  add_in_batches(rig, 30'000);
  EXPECT_GT(rig.frontier().gate().stats().chain.folds, 1U);
  rig.settings.filter = {.capacity = 50'000, .error_rate = 1e-7, .layout = Layout::kClassic};
  rig.open(kRigStart);
  EXPECT_EQ(rig.frontier().status(false).stages_size(), 1);
  EXPECT_EQ(rig.frontier().add_seeds(numbered_urls(0, 31'000), 0, kRigStart).admitted, 1000U);
}

TEST(Snapshots, SpareTheJournalAndAreRebuiltWhenDamaged_C6) {
  constexpr int kUrls = 1'100'000;
  Rig rig;
  rig.settings.filter.capacity = 2'000'000;
  rig.open(kRigStart);
  add_in_batches(rig, kUrls);
  Snapshots(rig.frontier().gate(), rig.store()).finish();
  rig.frontier().add_seeds(numbered_urls(kUrls, kUrls + 10), 0, kRigStart);
  rig.step(kRigStart);
  rig.open(kRigStart);
  EXPECT_EQ(rig.frontier().gate().opening().replayed, 10U);

  std::filesystem::resize_file(rig.path() / "filter.snapshot", 1000);
  rig.open(kRigStart);
  EXPECT_EQ(rig.frontier().gate().opening().snapshot, Opening::Snapshot::kDamaged);
  EXPECT_EQ(
      rig.frontier().add_seeds(numbered_urls(kUrls - 5000, kUrls + 11), 0, kRigStart).admitted, 1U);
}

TEST(MemoryCap, StopsTheCrawlWhichResumesOnceItIsRaised_C5) {
  Rig rig;
  rig.settings.filter.max_memory = Bytes{100'000};
  rig.open(kRigStart);
  EXPECT_THROW(add_in_batches(rig, 30'000), MemoryLimitError);
  rig.settings.filter.max_memory.reset();
  rig.open(kRigStart);
  EXPECT_GE(rig.frontier().status(false).queued(), 5000U);
  add_in_batches(rig, 30'000);
  EXPECT_EQ(rig.frontier().status(false).queued(), 30'000U);
}

std::map<std::filesystem::path, std::string> contents_of(const std::filesystem::path& directory) {
  std::map<std::filesystem::path, std::string> contents;
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory)) {
    if (file.is_regular_file()) contents[file.path()] = read_file(file.path());
  }
  return contents;
}

// Applies `damage` to the largest file whose name ends so, and returns why the crawl is refused.
std::string refusal_after(const std::string& ending,
                          const std::function<void(std::string&)>& damage) {
  Rig rig;
  for (const int urls : {2000, 4000}) {  // The second opening turns the first log into tables.
    rig.open(kRigStart);
    add_in_batches(rig, urls);
  }
  rig.kill();
  auto contents = contents_of(rig.path());
  const auto weight = [&](const auto& file) {
    return file.first.string().ends_with(ending) ? file.second.size() : 0;
  };
  auto& victim =
      *std::max_element(contents.begin(), contents.end(),
                        [&](const auto& a, const auto& b) { return weight(a) < weight(b); });
  damage(victim.second);
  write_file(victim.first, victim.second);
  try {
    rig.open(kRigStart);
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(contents_of(rig.path()) == contents) << "the store was changed";
    return error.what();
  }
  return "it opened";
}

TEST(DamagedStore, IsRefusedWithItsCauseAndLeftUntouched) {
  const auto flip = [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; };
  const auto halve = [](std::string& bytes) { bytes.resize(bytes.size() / 2); };
  for (const std::string ending : {".log", ".sst", "format", "CURRENT"}) {
    for (const std::string& refusal : {refusal_after(ending, flip), refusal_after(ending, halve)}) {
      EXPECT_NE(refusal.find("is damaged"), std::string::npos) << ending << ": " << refusal;
    }
  }
  const std::string newer = refusal_after("format", [](std::string& bytes) {
    ++bytes[16];
    bytes.resize(bytes.size() - 8);
    Encoder(bytes).raw(fingerprint_of(bytes, 0).low);
  });
  EXPECT_NE(newer.find("format version 2"), std::string::npos) << newer;
}

TEST(Restarts, LeaveNoPileOfSmallFiles) {
  Rig rig;
  for (int run = 0; run < 60; ++run) {
    rig.open(kRigStart);
    EXPECT_EQ(rig.frontier().add_seeds(numbered_urls(0, run + 1), 0, kRigStart).admitted, 1U);
    rig.step(kRigStart);
  }
  rig.kill();
  EXPECT_LT(contents_of(rig.path()).size(), 40U);
}

// Batches this large are written by another thread, and the small ones between them are not.
TEST(OutputFiles, AgreeWithTheStoreAfterAPowerCutAmongLargeBatches) {
  std::mt19937_64 random(5);
  Rig rig;
  rig.open(kRigStart);
  int written = 0;
  for (int run = 0; run < 10; ++run) {
    for (int batch = 0; batch < 8; ++batch) {
      for (auto records = random() % 2 ? 3000 : random() % 20; records > 0; --records) {
        encode_record(rig.store().records(), "http://a.test",
                      {.target = "/" + std::to_string(written++)}, {}, kRigStart.wall);
      }
      rig.store().put(Key(Table::kRobots, {0}), std::to_string(written));
      rig.store().commit();
      if (batch == 2) rig.sync();
    }
    rig.cut_power(random);
    rig.open(kRigStart);
    std::string stored;
    ASSERT_TRUE(rig.store().get(Key(Table::kRobots, {0}), stored));
    written = std::stoi(stored);
  }
  int expected = 0;
  for_each_line(read_file(rig.path() / "crawl.jsonl"), [&](std::string_view line) {
    ASSERT_TRUE(line.starts_with(R"({"url":"http://a.test/)" + std::to_string(expected++) + '"'));
  });
  EXPECT_EQ(expected, written);
}

// The values are those of RFC 3720, appendix B.4.
TEST(LogChecksum, IsCrc32cAlsoInPieces) {
  const std::string ones(32, '\xff');
  EXPECT_EQ(rocksdb_crc32c(0, std::string(32, '\0').data(), 32), 0x8A9136AAU);
  EXPECT_EQ(rocksdb_crc32c(rocksdb_crc32c(0, ones.data(), 13), ones.data(), 19), 0x62A8AB43U);
}

TEST(OutputFiles, GoOnInANewFileWhenTheUserHasMovedOneAway) {
  const TempDir temp;
  for (const char* line : {"first\n", "second\n", "third\n"}) {
    Directory directory(temp.path(), Directory::Access::kOwn);
    Store store(directory);
    store.links() = line;
    store.commit();
    if (line[0] != 'f') continue;
    store.sync();
    std::filesystem::rename(temp / "links.tsv", temp / "old.tsv");
  }
  EXPECT_EQ(read_file(temp / "links.tsv"), "second\nthird\n");
}

}  // namespace
}  // namespace bloomfront::testing
