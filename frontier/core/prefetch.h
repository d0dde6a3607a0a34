#pragma once

#include <cstddef>

namespace bloomfront {

// A prefetch still waits for its address to be translated. In a burst, those waits overlap.
inline constexpr std::size_t kPrefetchBurst = 16;

inline void prefetch(const void* address) {
  // No page is mapped there, so each try would walk the page tables.
  if (address == nullptr) return;
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches as one without effect, and drops calls of it.
  asm volatile("");
}

// The lines of its first and last bytes.
inline void prefetch_short(const void* address, std::size_t size) {
  prefetch(address);
  prefetch(static_cast<const char*>(address) + size - 1);
}

}  // namespace bloomfront
