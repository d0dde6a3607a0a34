#include "worker/extract/repeat_filter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <random>

namespace bloomfront {

RepeatFilter::RepeatFilter() : seed_(std::random_device()()) { clear(); }

inline bool RepeatFilter::place(std::uint64_t hash) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = hash >> 32 & mask; slots_[slot] != hash; slot = (slot + 1) & mask) {
    if (slots_[slot] == 0) {
      slots_[slot] = hash;
      return true;
    }
  }
  return false;
}

bool RepeatFilter::insert(std::string_view text) {
  if (!place(XXH3_64bits_withSeed(text.data(), text.size(), seed_) | 1)) return false;
  if (++size_ * 2 > slots_.size()) grow();
  return true;
}

void RepeatFilter::grow() {
  previous_slots_.assign(slots_.begin(), slots_.end());
  slots_.assign(slots_.size() * 4, 0);
  for (const std::uint64_t hash : previous_slots_) {
    if (hash != 0) place(hash);
  }
}

void RepeatFilter::clear(std::size_t expected) {
  slots_.assign(std::bit_ceil(std::max<std::size_t>(2 * expected, 16)), 0);
  size_ = 0;
}

}  // namespace bloomfront
