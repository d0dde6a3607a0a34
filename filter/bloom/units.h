#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace bloomfront {

struct Bits {
  std::uint64_t count = 0;
  auto operator<=>(const Bits&) const = default;
};

struct Bytes {
  std::uint64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};

constexpr Bytes bytes_to_hold(Bits bits) {
  return Bytes{bits.count / 8 + (bits.count % 8 != 0 ? 1 : 0)};
}

// For people: "1,234,567", "5.68 MB" (powers of 1,000) and "2h 5m".
[[nodiscard]] std::string format_count(std::uint64_t count);
[[nodiscard]] std::string format_bytes(Bytes bytes);
[[nodiscard]] std::string format_duration(std::chrono::milliseconds duration);

}  // namespace bloomfront
