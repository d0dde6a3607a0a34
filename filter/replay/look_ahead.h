#pragma once

#include <cstddef>
#include <cstdint>

#include "filter/bloom/fingerprint.h"

namespace bloomfront {

// How many entries before its use a slot of a large table is asked for.
inline constexpr std::size_t kLookAhead = 16;

// For tables whose keys are hashes already.
struct AlreadyHashed {
  std::size_t operator()(std::uint64_t hash) const {
    asm volatile("");  // Or GCC takes the table's prefetch() to have no effect, and drops it.
    return hash;
  }
  std::size_t operator()(const Fingerprint& url) const { return (*this)(url.low); }
};

}  // namespace bloomfront
