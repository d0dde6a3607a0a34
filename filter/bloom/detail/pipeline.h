#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "filter/bloom/fingerprint.h"

// What every filter's batch loop is made of. A probe has a `Place`, where a key lies; locate()
// finds and prefetches it, and test(), insert(), add() and remove() work on it.
namespace bloomfront::detail {

struct Product {
  std::uint64_t low;
  std::uint64_t high;
};

inline Product multiply(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(product), static_cast<std::uint64_t>(product >> 64)};
}

// Maps the high bits of `value` evenly onto [0, range).
inline std::uint64_t reduce(std::uint64_t value, std::uint64_t range) {
  return multiply(value, range).high;
}

// The SplitMix64 finaliser.
inline std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Fresh bits from a key for each salt. The high end of `low` and the low end of `high` are uniform.
inline Product draw(Fingerprint key, std::uint64_t salt) {
  return multiply(key.low ^ salt, key.high + salt);
}

// Calls visit(i, place) for each key in order. Keys are located this far ahead, so that hashing
// and the cache misses of later keys overlap with the work on this one.
template <typename Probe, typename KeyAt, typename Visit>
void for_each_place(const Probe& probe, std::size_t count, KeyAt key_at, Visit visit) {
  constexpr std::size_t kAhead = Probe::kAhead;
  std::array<typename Probe::Place, kAhead> places;
  for (std::size_t i = 0; i < std::min(count, kAhead); ++i) probe.locate(key_at(i), places[i]);
  std::size_t i = 0;
  for (; i + kAhead < count; ++i) {
    auto& place = places[i % kAhead];
    const Fingerprint later = key_at(i + kAhead);  // First, so that the visit hides its hashing.
    visit(i, place);
    probe.locate(later, place);
  }
  for (; i < count; ++i) visit(i, places[i % kAhead]);
}

template <typename Probe, typename Visit>
void for_each_place(const Probe& probe, std::span<const Fingerprint> keys, Visit visit) {
  for_each_place(
      probe, keys.size(), [keys](std::size_t i) { return keys[i]; }, visit);
}

// Sets fresh[i] to whether key i was absent, and returns how many were.
template <typename Probe, typename KeyAt>
std::size_t insert_each(const Probe& probe, std::size_t count, KeyAt key_at, std::uint8_t* fresh) {
  std::size_t total = 0;
  for_each_place(probe, count, key_at, [&](std::size_t i, const auto& place) {
    const bool absent = probe.insert(place);
    fresh[i] = absent;
    total += absent;
  });
  return total;
}

template <typename Probe>
std::size_t insert_each(const Probe& probe, std::span<const Fingerprint> keys,
                        std::uint8_t* fresh) {
  return insert_each(
      probe, keys.size(), [keys](std::size_t i) { return keys[i]; }, fresh);
}

template <typename Probe>
void add_each(const Probe& probe, std::span<const Fingerprint> keys) {
  for_each_place(probe, keys, [&](std::size_t, const auto& place) { probe.add(place); });
}

// Passes over keys that are certainly absent, and returns how many were removed.
template <typename Probe>
std::size_t remove_each(const Probe& probe, std::span<const Fingerprint> keys) {
  std::size_t total = 0;
  for_each_place(probe, keys, [&](std::size_t, const auto& place) {
    if (!probe.test(place)) return;
    probe.remove(place);
    ++total;
  });
  return total;
}

// Most absent keys fail at their first cache line, so the probe's screen() reads only that, and the
// whole probe runs for those that pass.
template <typename Probe>
void find_screened(const Probe& probe, std::span<const Fingerprint> keys, std::uint8_t* found) {
  const auto screen = probe.screen();
  std::array<std::uint16_t, 1024> passed;
  for (std::size_t start = 0; start < keys.size(); start += passed.size()) {
    const auto piece = keys.subspan(start, std::min(passed.size(), keys.size() - start));
    std::fill_n(found + start, piece.size(), 0);
    std::size_t count = 0;
    for_each_place(screen, piece, [&](std::size_t i, const auto& place) {
      passed[count] = static_cast<std::uint16_t>(i);
      count += screen.test(place);
    });
    for_each_place(
        probe, count, [&](std::size_t i) { return piece[passed[i]]; },
        [&](std::size_t i, const auto& place) { found[start + passed[i]] = probe.test(place); });
  }
}

}  // namespace bloomfront::detail
