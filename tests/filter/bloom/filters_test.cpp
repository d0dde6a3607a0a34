#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <random>

#include "filter/bloom/bloom_filter.h"
#include "filter/bloom/checked_file.h"
#include "filter/bloom/counting_filter.h"
#include "filter/bloom/cuckoo_filter.h"
#include "filter/bloom/growth.h"
#include "filter/bloom/simd.h"
#include "tests/support/files.h"
#include "tests/support/keys.h"

namespace bloomfront::testing {
namespace {

constexpr std::array kLayouts{Layout::kBlocked, Layout::kClassic};

void expect_predicted_rate(Filter& filter, std::span<const Fingerprint> keys, double target) {
  insert_all(filter, keys);
  EXPECT_EQ(count_found(filter, keys), keys.size());
  const auto strangers = numbered_keys(kStrangers, 2'000'000);
  const double rate = filter.stats().error_rate;
  EXPECT_LE(rate, target);
  EXPECT_GT(rate, target / 2.1);
  // One filter's own rate also differs a little from the mean of all such filters.
  const double expected = rate * strangers.size();
  EXPECT_NEAR(count_found(filter, strangers), expected, sampling_error(expected) + 0.02 * expected);
}

std::uint64_t digest_of(std::span<const std::byte> bytes) {
  return fingerprint_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, 0).low;
}

TEST(Sizing, GivesTheKnownBitsAKey) {
  const auto bits = [](double rate, Layout layout) {
    return bloom_shape(10'000'000, rate, layout).bits.count / 1e7;
  };
  EXPECT_NEAR(bits(1e-2, Layout::kClassic), 9.6, 0.05);
  EXPECT_NEAR(bits(1e-9, Layout::kClassic), 43.1, 0.05);
  EXPECT_NEAR(bits(1e-2, Layout::kBlocked), 10.1, 0.05);
  EXPECT_NEAR(bits(1e-6, Layout::kBlocked), 30.3, 0.05);
  EXPECT_NEAR(bits(1e-9, Layout::kBlocked), 45.4, 0.05);
  for (const Layout layout : kLayouts) {
    const std::uint64_t capacity = bloom_shape(1'000'000, 1e-4, layout).capacity(1e-4);
    EXPECT_GE(capacity, 1'000'000);
    EXPECT_LT(capacity, 1'000'200);
  }
}

TEST(Sizing, RefusesNonsense) {
  EXPECT_THROW(BloomFilter(0, 0.01), std::invalid_argument);
  for (const double rate : {0.0, 1.0, -0.1, std::nan("")}) {
    EXPECT_THROW(BloomFilter(10, rate), std::invalid_argument);
  }
  EXPECT_THROW(BloomFilter(Bits{1000}, 7), std::invalid_argument);
  EXPECT_THROW(BloomFilter(Bits{0}, 7, Layout::kClassic), std::invalid_argument);
  EXPECT_THROW(CuckooFilter(10, 1e-30), std::invalid_argument);
}

TEST(Filters, MeasuredRatesMatchThePredictedOnes) {
  for (const auto& [count, rate] :
       {std::pair{100'000, 1e-3}, std::pair{1'000'000, 1e-2}, std::pair{300'000, 2e-5}}) {
    const auto keys = numbered_keys(0, count);
    for (const Layout layout : kLayouts) {
      BloomFilter filter(count, rate, layout);
      expect_predicted_rate(filter, keys, rate);
    }
    CountingFilter counting(count, rate);
    expect_predicted_rate(counting, keys, rate);
    CuckooFilter cuckoo(count, rate);
    expect_predicted_rate(cuckoo, keys, rate);
  }
}

TEST(Bloom, TextGivesTheSameAsFingerprintsAndRepeatsInABatchAreCaught) {
  std::vector<std::string> urls;
  std::vector<Fingerprint> keys;
  for (std::size_t i = 0; i < 3000; ++i) {
    urls.push_back("https://a.test/" + std::to_string(i / 2) + std::string(i / 2 % 400, 'x'));
    keys.push_back(fingerprint_of(urls.back(), 9));
  }
  BloomFilter from_text(1500, 1e-9);
  BloomFilter from_keys(1500, 1e-9);
  std::vector<std::uint8_t> fresh(urls.size());
  EXPECT_EQ(from_text.insert(std::vector<std::string_view>(urls.begin(), urls.end()), 9, fresh),
            1500);
  EXPECT_EQ(insert_all(from_keys, keys), fresh);
  for (std::size_t i = 0; i < fresh.size(); ++i) ASSERT_EQ(fresh[i], i % 2 == 0);
  EXPECT_EQ(digest_of(from_text.bytes()), digest_of(from_keys.bytes()));
}

TEST(Bloom, UsesAllOfAHugeFilter_C1) {
  const auto keys = numbered_keys(0, 100'000);
  for (const auto& [halves, layout] :
       {std::pair{1, Layout::kBlocked}, std::pair{2, Layout::kClassic},
        std::pair{3, Layout::kBlocked}, std::pair{3, Layout::kClassic}}) {
    BloomFilter filter(Bits{static_cast<std::uint64_t>(halves) << 31}, 8, layout);
    filter.add(keys);
    EXPECT_EQ(count_found(filter, keys), keys.size());
    EXPECT_EQ(count_found(filter, numbered_keys(kStrangers, 100'000)), 0);
    const std::size_t part = filter.bytes().size() / 48;
    for (const std::size_t start : {0 * part, 17 * part, 33 * part, filter.bytes().size() - part}) {
      const auto bytes = filter.bytes().subspan(start, part);
      const auto clear = std::count(bytes.begin(), bytes.end(), std::byte{0});
      EXPECT_NEAR(part - clear, 800'000 / 48.0, 8 * sampling_error(100'000 / 48.0));
    }
  }
}

TEST(Bloom, LargeCountsDoNotWrap_C2) {
  BloomFilter filter(Bits{(std::uint64_t{1} << 31) + 512}, 8);
  const std::span<std::byte> bytes = filter.restore(5'000'000'000);
  std::memset(bytes.data(), 0xFF, bytes.size());
  const FilterStats stats = filter.stats();
  EXPECT_EQ(stats.set_cells, (std::uint64_t{1} << 31) + 512);
  EXPECT_EQ(stats.keys, 5'000'000'000);
  EXPECT_NEAR(stats.error_rate, 1, 1e-3);
  EXPECT_LE(stats.error_rate, 1);
  for (const Layout layout : kLayouts) {
    const BloomShape shape = bloom_shape(5'000'000'000, 1e-6, layout);
    EXPECT_NEAR(shape.bits.count / 5e9, 29.5, 1);
    EXPECT_NEAR(shape.error_rate(5e9), 1e-6, 1e-9);
  }
}

TEST(Bloom, ASavedFilterComesBackOrIsRefusedByName_C6) {
  const TempDir directory;
  const std::filesystem::path path = directory / "seen.bloom";
  BloomFilter filter(20, 0.01, Layout::kClassic);
  filter.add(numbered_keys(0, 20));
  filter.save(path);
  EXPECT_EQ(count_found(BloomFilter::load(path), numbered_keys(0, 20)), 20);
  EXPECT_EQ(BloomFilter::load(path).keys(), 20);

  const std::string sound = read_file(path);
  for (std::size_t i = 0; i < sound.size() * 9; ++i) {
    std::string bytes = sound;
    if (i % 9 == 8) {
      bytes.resize(i / 9);
    } else {
      bytes[i / 9] ^= static_cast<char>(1 << i % 9);
    }
    write_file(path, bytes);
    try {
      (void)BloomFilter::load(path);
      FAIL() << i;
    } catch (const DamagedFileError& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with(path.string()));
    }
  }
}

TEST(CheckedFile, AnUnpublishedWriteLeavesTheOldFileAlone) {
  const TempDir directory;
  constexpr FileFormat kFormat{"TESTFILE", 1, "test file"};
  write_checked_file(directory / "file", kFormat, "old");
  CheckedWriter(directory / "file", kFormat).write("new", 3);
  EXPECT_EQ(read_checked_file(directory / "file", kFormat), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.path()), {}), 1);
  EXPECT_THROW((void)read_checked_file(directory / "file", {"TESTFILE", 2, ""}), DamagedFileError);
}

// A change here makes every stored filter wrong: raise the format versions with it.
TEST(Filters, EveryInstructionSetGivesThePinnedBytes) {
  const Simd best = simd();
  const auto keys = numbered_keys(0, 5000);
  for (const Simd level : {Simd::kPortable, best}) {
    ASSERT_TRUE(use_simd(level));
    std::uint64_t digest = fingerprint_of("https://example.org/", 1).high;
    const auto take = [&](auto& filter) {
      digest = digest * 31 + digest_of(filter.bytes()) +
               count_found(filter, numbered_keys(4000, 50'000));
    };
    for (const double rate : {1e-2, 1e-4, 1e-6, 1e-9}) {
      for (const Layout layout : kLayouts) {
        BloomFilter filter(5000, rate, layout);
        insert_all(filter, std::span(keys).first(3000));
        filter.add(std::span(keys).subspan(3000));
        take(filter);
      }
      CountingFilter counting(300, rate);  // Overfull, so that counters stick.
      counting.add(keys);
      counting.remove(std::span(keys).first(4500));
      digest += counting.stuck_counters();
      take(counting);
    }
    EXPECT_EQ(digest, 11751000090961270381U) << "instruction set " << static_cast<int>(level);
  }
}

TEST(Counting, AFullCounterSticksAndHarmsNoOther_C20) {
  CountingFilter filter(100, 1e-3);
  const auto others = numbered_keys(0, 100);
  const Fingerprint crowded = numbered_key(kStrangers);
  filter.add(others);
  const std::uint64_t set_before = filter.stats().set_cells;
  for (int i = 0; i < 40; ++i) filter.add(crowded);
  const FilterStats stats = filter.stats();
  EXPECT_EQ(stats.stuck_counters, stats.hashes);
  EXPECT_LE(stats.set_cells, set_before + stats.hashes);
  for (int i = 0; i < 39; ++i) filter.remove(crowded);
  EXPECT_TRUE(filter.may_contain(crowded));
  EXPECT_EQ(count_found(filter, others), 100);
  filter.remove(others);
  EXPECT_EQ(filter.stats().set_cells, stats.hashes);
}

template <typename Kind>
class Removable : public ::testing::Test {};
using RemovableKinds = ::testing::Types<CountingFilter, CuckooFilter>;
TYPED_TEST_SUITE(Removable, RemovableKinds);

TYPED_TEST(Removable, LosesNoKeyEvenWhenFarOverfull) {
  std::mt19937_64 random(3);
  for (const std::size_t most : {5, 1000, 4000}) {
    TypeParam filter(most == 5 ? 1 : 1000, 0.05);
    std::vector<Fingerprint> live;
    for (int round = 0; round < 20; ++round) {
      while (live.size() < most) filter.add(live.emplace_back(numbered_key(random() % 10'000)));
      std::shuffle(live.begin(), live.end(), random);
      const std::size_t kept = random() % most;
      filter.remove(std::span(live).subspan(kept));
      live.resize(kept);
      ASSERT_EQ(count_found(filter, live), kept);
      ASSERT_EQ(filter.keys(), kept);
    }
    filter.remove(live);
    EXPECT_EQ(filter.stats().set_cells, filter.stuck_counters());
  }
}

TYPED_TEST(Removable, RemovingAnAbsentKeyChangesNothing_C21) {
  TypeParam filter(1000, 1e-9);
  const auto keys = numbered_keys(0, 1000);
  filter.add(keys);
  filter.remove(numbered_keys(kStrangers, 100'000));
  filter.remove(keys[0]);
  filter.remove(keys[0]);
  EXPECT_EQ(count_found(filter, keys), 999);
  EXPECT_EQ(filter.keys(), 999);
}

}  // namespace
}  // namespace bloomfront::testing
