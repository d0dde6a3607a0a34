#include "filter/bloom/static_filters.h"

#include <gtest/gtest.h>

#include "filter/bloom/checked_file.h"
#include "tests/support/files.h"
#include "tests/support/keys.h"

namespace bloomfront::testing {
namespace {

TEST(Static, NoKeyIsMissedOrMislabelledAtAnySize) {
  for (std::size_t size = 0; size < 400'000; size += size < 300 ? 1 : size / 5) {
    const auto keys = numbered_keys(size, size);
    std::vector<std::uint32_t> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = i * 7919 % size;
    const std::uint32_t bits = 8U << size % 3;
    ASSERT_EQ(count_found(XorFilter(keys, bits), keys), size);
    std::vector<std::uint32_t> found(size);
    BloomierFilter(keys, values, bits).find(keys, found);
    ASSERT_TRUE(found == values) << size;
  }
  EXPECT_EQ(count_found(XorFilter({}, 8), numbered_keys(0, 10'000)), 0);
}

TEST(Static, IsWithinFifteenPercentOfItsBitsFromAMillionUp) {
  for (const std::size_t size : {1'000'000, 1'300'000, 10'000'000}) {
    const auto keys = numbered_keys(0, size);
    std::vector<std::uint32_t> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = i % 256;
    const BloomierFilter filter(keys, values, 8);
    std::vector<std::uint32_t> found(size);
    filter.find(keys, found);
    EXPECT_TRUE(found == values);
    EXPECT_LT(filter.bytes().count, size * 2 * 1.15);
  }
  EXPECT_LT(XorFilter(numbered_keys(0, 1'000'000)).bytes().count, 4'000'000 * 1.15);
}

TEST(Static, ASavedFilterComesBackOrIsRefused_C6) {
  const TempDir directory;
  const auto keys = numbered_keys(0, 3);
  XorFilter(keys).save(directory / "xor");
  BloomierFilter(keys, std::vector<std::uint32_t>{7, 8, 9}).save(directory / "values");
  EXPECT_EQ(count_found(XorFilter::load(directory / "xor"), numbered_keys(0, 100)), 3);
  EXPECT_EQ(BloomierFilter::load(directory / "values").find(keys[2]), 9);
  EXPECT_THROW((void)BloomierFilter::load(directory / "xor"), DamagedFileError);
  std::string bytes = read_file(directory / "xor");
  bytes[bytes.size() - 20] ^= 1;
  write_file(directory / "xor", bytes);
  EXPECT_THROW((void)XorFilter::load(directory / "xor"), DamagedFileError);
}

TEST(Static, FalseMatchesAgreeWithTheBits) {
  const auto strangers = numbered_keys(kStrangers, 4'000'000);
  for (const int bits : {8, 16, 32}) {
    const double expected = std::ldexp(strangers.size(), -bits);
    EXPECT_NEAR(count_found(XorFilter(numbered_keys(0, 50'000), bits), strangers), expected,
                sampling_error(expected));
  }
}

TEST(Static, OfEqualKeysTheFirstCounts) {
  std::vector<Fingerprint> keys;
  std::vector<std::uint32_t> values;
  for (std::uint32_t i = 0; i < 300'000; ++i) {
    keys.push_back(numbered_key(i % 3));
    values.push_back(i);
  }
  const BloomierFilter filter(keys, values);
  EXPECT_EQ(filter.keys(), 3);
  for (std::uint32_t i = 0; i < 3; ++i) EXPECT_EQ(filter.find(numbered_key(i)), i);
  EXPECT_EQ(filter.find(numbered_key(3)), std::nullopt);
  EXPECT_THROW(XorFilter(keys, 12), std::invalid_argument);
  values[0] = 1 << 24;
  EXPECT_THROW(BloomierFilter(keys, values), std::invalid_argument);
}

}  // namespace
}  // namespace bloomfront::testing
