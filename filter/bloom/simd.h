#pragma once

#include <cstdint>

namespace bloomfront {

enum class Simd : std::uint8_t { kPortable, kAvx2 };

// The instructions that the filters use: at first, the best that this processor has.
[[nodiscard]] Simd simd();
// For tests and benchmarks; all give the same bytes. False if the processor lacks them.
bool use_simd(Simd wanted);

namespace detail {

// Half a cache line. The same operators work on it as on one word.
using FourWords = std::uint64_t __attribute__((vector_size(32)));

// Tells the work whether to go a word at a time or four.
template <typename Words>
struct Width {};

#if defined(__x86_64__)
template <typename Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto run_with_avx2(const Work& work) {
  return work(Width<FourWords>{});
}
#endif

// Compiles `work`, with all that it calls inline, once for each instruction set, and runs the best.
template <typename Work>
[[gnu::flatten]] auto dispatch(const Work& work) {
#if defined(__x86_64__)
  if (simd() == Simd::kAvx2) return run_with_avx2(work);
#endif
  return work(Width<std::uint64_t>{});
}

}  // namespace detail
}  // namespace bloomfront
