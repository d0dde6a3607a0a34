#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "filter/bloom/fingerprint.h"

namespace bloomfront::testing {

// The fingerprint of a number's eight bytes.
inline Fingerprint numbered_key(std::uint64_t number, std::uint64_t seed = 0) {
  return fingerprint_of({reinterpret_cast<const char*>(&number), sizeof number}, seed);
}

inline std::vector<Fingerprint> numbered_keys(std::uint64_t first, std::size_t count,
                                              std::uint64_t seed = 0) {
  std::vector<Fingerprint> keys(count);
  for (Fingerprint& key : keys) key = numbered_key(first++, seed);
  return keys;
}

// Keys that no test inserts start here.
inline constexpr std::uint64_t kStrangers = std::uint64_t{1} << 40;

template <typename Filter>
std::size_t count_found(const Filter& filter, std::span<const Fingerprint> keys) {
  std::vector<std::uint8_t> found(keys.size());
  filter.may_contain(keys, found);
  return found.size() - std::count(found.begin(), found.end(), 0);
}

template <typename Filter>
std::vector<std::uint8_t> insert_all(Filter& filter, std::span<const Fingerprint> keys) {
  std::vector<std::uint8_t> fresh(keys.size());
  filter.insert(keys, fresh);
  return fresh;
}

// Four standard deviations of a count of rare events.
inline double sampling_error(double expected) { return 4 * std::sqrt(expected) + 2; }

}  // namespace bloomfront::testing
