#pragma once

#include <cstdint>
#include <string_view>

namespace bloomfront {

// A key hashed once. Every filter draws all of its positions from these 128 bits.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  auto operator<=>(const Fingerprint&) const = default;
};

// Seeded XXH3-128. The values are part of every stored format.
[[nodiscard]] Fingerprint fingerprint_of(std::string_view key, std::uint64_t seed) noexcept;

}  // namespace bloomfront
