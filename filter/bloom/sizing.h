#pragma once

#include <cstdint>

#include "filter/bloom/options.h"
#include "filter/bloom/units.h"

namespace bloomfront {

inline constexpr std::uint32_t kLineBytes = 64;
inline constexpr std::uint32_t kLineBits = 8 * kLineBytes;
// A blocked filter marks one cell in each word of a cache line, in up to kMaxLines lines a key.
inline constexpr std::uint32_t kLineWords = 8;
inline constexpr std::uint32_t kMaxLines = 4;
inline constexpr std::uint32_t kCounterBits = 4;
inline constexpr std::uint32_t kMaxHashes = 64;

// The dimensions of a Bloom filter, or of a counting one.
struct BloomShape {
  Layout layout = Layout::kBlocked;
  Bits bits;                    // In all.
  std::uint32_t hashes = 0;     // Cells that a key marks.
  std::uint32_t cell_bits = 1;  // kCounterBits in a counting filter.

  [[nodiscard]] Bytes bytes() const { return bytes_to_hold(bits); }
  // Blocked only. Each of a key's lines lies in a region of its own.
  [[nodiscard]] std::uint32_t lines() const { return hashes / kLineWords; }
  [[nodiscard]] std::uint64_t region_lines() const { return bits.count / kLineBits / lines(); }
  // The expected chance of a false match once `keys` distinct keys are in.
  [[nodiscard]] double error_rate(double keys) const;
  // The most keys that keep that chance at or under `rate`.
  [[nodiscard]] std::uint64_t capacity(double rate) const;
  bool operator==(const BloomShape&) const = default;
};

// The smallest shapes that hold `capacity` keys at `error_rate`. All throw std::invalid_argument.
[[nodiscard]] BloomShape bloom_shape(std::uint64_t capacity, double error_rate, Layout layout);
[[nodiscard]] BloomShape counting_shape(std::uint64_t capacity, double error_rate);
// Rounds `bits` up to whole lines. A blocked filter takes 8, 16, 24 or 32 hashes.
[[nodiscard]] BloomShape bloom_shape(Bits bits, std::uint32_t hashes, Layout layout);

struct CuckooShape {
  static constexpr std::uint32_t kBucketSlots = 4;
  static constexpr std::uint32_t kMaxTagBits = 57;  // A tag is read with one unaligned load.
  std::uint64_t buckets = 0;
  std::uint32_t tag_bits = 0;

  [[nodiscard]] Bytes bytes() const { return bytes_to_hold({buckets * kBucketSlots * tag_bits}); }
  [[nodiscard]] double error_rate(double keys) const;
};

[[nodiscard]] CuckooShape cuckoo_shape(std::uint64_t capacity, double error_rate);

}  // namespace bloomfront
