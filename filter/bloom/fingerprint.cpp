#include "filter/bloom/fingerprint.h"

#include "filter/bloom/detail/hash_inline.h"

namespace bloomfront {

Fingerprint fingerprint_of(std::string_view key, std::uint64_t seed) noexcept {
  return detail::hash_inline(key, seed);
}

}  // namespace bloomfront
