#include "filter/bloom/simd.h"

#include <atomic>

namespace bloomfront {
namespace {

Simd best_simd() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // A filter may be made before main().
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return Simd::kAvx2;
#endif
  return Simd::kPortable;
}

std::atomic<Simd> chosen_simd = best_simd();

}  // namespace

Simd simd() { return chosen_simd.load(std::memory_order_relaxed); }

bool use_simd(Simd wanted) {
  if (wanted > best_simd()) return false;
  chosen_simd = wanted;
  return true;
}

}  // namespace bloomfront
