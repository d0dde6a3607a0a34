#pragma once

#include <algorithm>
#include <bit>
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

inline Vector in_range(Vector vector, unsigned char low, unsigned char high) {
  using Unsigned = unsigned char __attribute__((vector_size(16)));
  // Moving `low` to -128 leaves one signed comparison to make.
  const Unsigned moved = std::bit_cast<Unsigned>(vector) + static_cast<unsigned char>(128 - low);
  return std::bit_cast<Vector>(moved) < static_cast<signed char>(high - low - 127);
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

// Bit i tells whether `test` holds for text[from + i]. Reads nothing outside `text`, and sets no
// bit past its end. Requires from <= text.size().
template <typename Test>
[[gnu::always_inline]] inline unsigned matches(std::string_view text, std::size_t from, Test test) {
  if (text.size() >= kLanes) [[likely]] {
    const std::size_t start = std::min(from, text.size() - kLanes);
    return bits(test(load(text.data() + start))) >> (from - start);
  }
  char padded[kLanes] = {};
  text.copy(padded, text.size());
  return (bits(test(load(padded))) & ((1U << text.size()) - 1)) >> from;
}

// The first position at or after `from` where `test` holds, or text.size(). A test that applies
// following() n times must pass n as kLookahead.
template <std::size_t kLookahead = 0, typename Test>
[[gnu::always_inline]] inline std::size_t find(std::string_view text, std::size_t from, Test test) {
  constexpr std::size_t kStep = kLanes - kLookahead;
  for (; from < text.size(); from += kStep) {
    const unsigned found = matches(text, from, test) & ((1U << kStep) - 1);
    if (found != 0) return from + std::countr_zero(found);
  }
  return text.size();
}

}  // namespace bloomfront::bytes
