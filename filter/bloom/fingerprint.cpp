#include "filter/bloom/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bloomfront {

Fingerprint fingerprint_of(std::string_view key, std::uint64_t seed) noexcept {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed);
  return {hash.low64, hash.high64};
}

}  // namespace bloomfront
