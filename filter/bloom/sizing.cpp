#include "filter/bloom/sizing.h"

#include <algorithm>
#include <cmath>

#include "filter/bloom/numeric.h"

namespace bloomfront {
namespace {

// No machine has this much, and sums of such sizes do not wrap.
constexpr std::uint64_t kMaxShapeLines = std::uint64_t{1} << 51;
// A further cache miss for every key has to save this share of the memory.
constexpr double kWorthALine = 0.03;
// Insertion starts to fail near 0.97; the kicks that it needs grow steeply before that.
constexpr double kCuckooLoad = 0.9;

void require_sensible(std::uint64_t capacity, double error_rate) {
  if (capacity == 0) throw std::invalid_argument("a filter's capacity must be at least 1");
  if (!(error_rate > 0 && error_rate < 1)) {
    throw std::invalid_argument("a filter's error rate must lie between 0 and 1");
  }
}

// The chance that one line matches. Its load is binomial, and the crowded lines cause most of the
// error, which the classic formula overlooks.
double line_error_rate(double keys, std::uint64_t lines, std::uint32_t cell_bits) {
  const double stays_clear = 1 - cell_bits / 64.0;
  const auto all_marked = [](double clear) {
    const double squared = (1 - clear) * (1 - clear);
    return squared * squared * squared * squared;
  };
  static_assert(kLineWords == 8);
  keys = std::round(keys);
  if (lines == 1) return all_marked(std::pow(stays_clear, keys));
  const auto count = static_cast<double>(lines);
  const double mean = keys / count;
  if (mean > 500) return 1;  // Nearly so, and the chance of an empty line would underflow.
  const auto last = static_cast<int>(std::min(keys, mean + 10 * std::sqrt(mean) + 20));
  double chance = std::exp(keys * std::log1p(-1 / count));
  double clear = 1;
  double rate = 0;
  for (int load = 1; load <= last; ++load) {
    chance *= (keys - load + 1) / (load * (count - 1));
    clear *= stays_clear;
    rate += chance * all_marked(clear);
  }
  return std::min(rate, 1.0);
}

BloomShape blocked_shape(std::uint64_t capacity, double error_rate, std::uint32_t cell_bits) {
  require_sensible(capacity, error_rate);
  BloomShape best;
  for (std::uint32_t lines = 1; lines <= kMaxLines; ++lines) {
    const double allowed = std::pow(error_rate, 1.0 / lines);
    const auto enough = [&](std::uint64_t region) {
      return line_error_rate(static_cast<double>(capacity), region, cell_bits) <= allowed;
    };
    const std::uint64_t most = kMaxShapeLines / kMaxLines;
    std::uint64_t high = std::min(most, capacity / 32 + 1);
    while (high < most && !enough(high)) high = std::min(most, high * 4);
    const Bits bits{detail::least_where(1, high, enough) * lines * kLineBits};
    if (lines == 1 || static_cast<double>(bits.count) <
                          static_cast<double>(best.bits.count) * (1 - kWorthALine)) {
      best = {Layout::kBlocked, bits, lines * kLineWords, cell_bits};
    }
  }
  return best;
}

BloomShape classic_shape(std::uint64_t capacity, double error_rate) {
  require_sensible(capacity, error_rate);
  const double hashes = std::clamp<double>(std::round(-std::log2(error_rate)), 1, kMaxHashes);
  // The textbook size, solved for a whole number of hashes. The textbook rate is too low for a
  // filter of a few keys; a further bit a hash makes up for that.
  const double bits =
      -hashes * static_cast<double>(capacity) / std::log1p(-std::pow(error_rate, 1 / hashes)) +
      hashes;
  const double bounded = std::min(std::ceil(bits), static_cast<double>(kMaxShapeLines) * kLineBits);
  return bloom_shape(Bits{static_cast<std::uint64_t>(bounded)}, static_cast<std::uint32_t>(hashes),
                     Layout::kClassic);
}

}  // namespace

double BloomShape::error_rate(double keys) const {
  if (layout == Layout::kBlocked) {
    return std::pow(line_error_rate(keys, region_lines(), cell_bits), lines());
  }
  const double marked =
      -std::expm1(hashes * keys * std::log1p(-1 / static_cast<double>(bits.count)));
  return std::pow(marked, hashes);
}

std::uint64_t BloomShape::capacity(double rate) const {
  const auto too_many = [&](std::uint64_t keys) {
    return error_rate(static_cast<double>(keys)) > rate;
  };
  return detail::least_where(1, bits.count * 8, too_many) - 1;
}

BloomShape bloom_shape(std::uint64_t capacity, double error_rate, Layout layout) {
  return layout == Layout::kBlocked ? blocked_shape(capacity, error_rate, 1)
                                    : classic_shape(capacity, error_rate);
}

BloomShape counting_shape(std::uint64_t capacity, double error_rate) {
  return blocked_shape(capacity, error_rate, kCounterBits);
}

BloomShape bloom_shape(Bits bits, std::uint32_t hashes, Layout layout) {
  if (bits.count == 0 || bits.count > kMaxShapeLines * kLineBits) {
    throw std::invalid_argument("a Bloom filter takes from 1 to 2^60 bits");
  }
  const bool blocked = layout == Layout::kBlocked;
  if (blocked && (hashes == 0 || hashes % kLineWords != 0 || hashes > kMaxLines * kLineWords)) {
    throw std::invalid_argument("a blocked Bloom filter takes 8, 16, 24 or 32 hashes");
  }
  if (hashes == 0 || hashes > kMaxHashes) {
    throw std::invalid_argument("a classic Bloom filter takes from 1 to 64 hashes");
  }
  const std::uint64_t unit = blocked ? hashes / kLineWords * kLineBits : kLineBits;
  return {layout, Bits{(bits.count + unit - 1) / unit * unit}, hashes};
}

double CuckooShape::error_rate(double keys) const {
  // A look-up compares the tags of two buckets; the tag 0 means empty.
  const double compared = 2 * keys / static_cast<double>(buckets);
  return -std::expm1(-compared / (std::exp2(tag_bits) - 1));
}

CuckooShape cuckoo_shape(std::uint64_t capacity, double error_rate) {
  require_sensible(capacity, error_rate);
  const auto keys = static_cast<double>(capacity);
  CuckooShape shape{
      .buckets = static_cast<std::uint64_t>(keys / kCuckooLoad / CuckooShape::kBucketSlots) + 1,
      .tag_bits = 7};  // With fewer, too many keys share both of their buckets.
  while (shape.error_rate(keys) > error_rate) {
    if (++shape.tag_bits > CuckooShape::kMaxTagBits) {
      throw std::invalid_argument("a cuckoo filter's error rate must be at least 1e-16");
    }
  }
  return shape;
}

}  // namespace bloomfront
