#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "filter/bloom/units.h"

namespace bloomfront {

// Zeroed memory from the kernel, in huge pages where it gives them. Above 2 MB, a page costs
// nothing until it is touched. Throws std::bad_alloc.
class Pages {
 public:
  // Sparse pages are small and come one by one, which is quicker if only a few are ever touched.
  enum class Use : std::uint8_t { kDense, kSparse };

  explicit Pages(Bytes size, Use use = Use::kDense);

  template <typename Cell = std::byte>
  [[nodiscard]] Cell* data() const {
    return static_cast<Cell*>(start_.get());
  }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size_}; }

 private:
  struct Unmap {
    void* mapping;
    std::size_t length;
    void operator()(void*) const;
  };

  std::size_t size_;
  std::unique_ptr<void, Unmap> start_{nullptr, Unmap{}};
};

}  // namespace bloomfront
