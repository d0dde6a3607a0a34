#include "filter/bloom/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace bloomfront {

Pages::Pages(Bytes size, Use use) : size_(size.count) {
  constexpr std::size_t kHugePage = 2 << 20;
  const bool huge = use == Use::kDense && size_ >= kHugePage;
  const std::size_t length = std::max<std::size_t>(size_, 1) + (huge ? kHugePage : 0);
  // A few keys touch every page of a small filter, and one call maps them faster than faults do.
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (use == Use::kDense && !huge ? MAP_POPULATE : 0);
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* start = mapping;
  if (huge) {
    std::size_t space = length;
    std::align(kHugePage, size_, start, space);
    madvise(start, size_, MADV_HUGEPAGE);  // Only advice: small pages work too.
  }
  start_ = {start, Unmap{mapping, length}};
}

void Pages::Unmap::operator()(void*) const { munmap(mapping, length); }

}  // namespace bloomfront
