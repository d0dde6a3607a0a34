#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Tests 16 bytes of text at once. Every x86-64 and ARM64 processor has vectors of this width, so
// nothing is chosen at run time.
namespace bloomfront::bytes {

// As the result of a test, each lane is all ones or all zeros.
using Vector = signed char __attribute__((vector_size(16)));
inline constexpr std::size_t kLanes = sizeof(Vector);

inline Vector load(const char* from) {
  Vector vector;
  std::memcpy(&vector, from, kLanes);
  return vector;
}

// Fewer than 16 bytes, then zeros. Overlapping loads spare a call and a stall on a partial store.
inline Vector load_short(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  const std::size_t size = text.size();
  const auto number = [&](std::size_t at, std::size_t width) {
    std::uint64_t value = 0;
    std::memcpy(&value, text.data() + at, width);
    return value;
  };
  Halves halves{};
  if (size > 8) {
    halves = Halves{number(0, 8), number(size - 8, 8) >> 8 * (16 - size)};
  } else if (size >= 4) {
    halves[0] = number(0, 4) | number(size - 4, 4) << 8 * (size - 4);
  } else if (size > 0) {
    halves[0] = number(0, 1) | number(size / 2, 1) << 8 * (size / 2) |
                number(size - 1, 1) << 8 * (size - 1);
  }
  return std::bit_cast<Vector>(halves);
}

// Moves `low` to -128, which leaves a test for a range one signed comparison to make.
inline Vector rebased(Vector vector, unsigned char low) {
  using Unsigned = unsigned char __attribute__((vector_size(16)));
  return std::bit_cast<Vector>(std::bit_cast<Unsigned>(vector) +
                               static_cast<unsigned char>(128 - low));
}

inline Vector in_range(Vector vector, unsigned char low, unsigned char high) {
  return rebased(vector, low) < static_cast<signed char>(high - low + 129);
}

inline Vector outside_range(Vector vector, unsigned char low, unsigned char high) {
  return in_range(vector, high + 1, low - 1);
}

// Lane i gets lane i + 1, and the last lane gets 0.
inline Vector following(Vector vector) {
  return __builtin_shufflevector(vector, Vector{}, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                                 15, 16);
}

// Bit i is lane i of a test's result.
inline unsigned portable_bits(Vector result) {
  unsigned bits = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) bits |= (result[lane] & 1U) << lane;
  return bits;
}

inline unsigned bits(Vector result) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(result));
#else
  return portable_bits(result);
#endif
}

// The first position at or after `from` where `test` holds, or text.size(). Reads nothing outside
// `text`. Each step tests kVectors vectors without a branch: enough of them for the usual distance
// make the loop predictable. A test that applies following() n times needs n as kLookahead.
template <std::size_t kVectors = 1, std::size_t kLookahead = 0, typename Test>
[[gnu::always_inline]] inline std::size_t find(std::string_view text, std::size_t from, Test test) {
  constexpr std::size_t kStride = kLanes - kLookahead;
  constexpr std::size_t kStep = kVectors * kStride;
  static_assert(kVectors <= 4);
  if (from >= text.size()) return text.size();
  if (text.size() < kLanes) [[unlikely]] {
    return from + std::countr_zero((bits(test(load_short(text))) | 1U << text.size()) >> from);
  }
  const std::size_t last = text.size() - kLanes;
  do {
    const std::size_t first = std::min(from, last);
    std::uint64_t found = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kVectors; ++i) {
      const std::size_t offset = i == 0 ? 0 : std::min(i * kStride, last - first);
      found |= std::uint64_t{bits(test(load(text.data() + first + offset)))} << offset;
    }
    found = found >> (from - first) & ~std::uint64_t{0} >> (64 - kStep);
    if (found != 0) return from + std::countr_zero(found);
    from += kStep;
  } while (from < text.size());
  return text.size();
}

}  // namespace bloomfront::bytes
