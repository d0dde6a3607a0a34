#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "filter/bloom/fingerprint.h"

namespace bloomfront::detail {

// The body of fingerprint_of(), for loops that it should be compiled into.
static inline Fingerprint hash_inline(std::string_view key, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed);
  return {hash.low64, hash.high64};
}

}  // namespace bloomfront::detail
