#pragma once

#include <array>

#include "filter/bloom/detail/packed_cells.h"
#include "filter/bloom/detail/pipeline.h"
#include "filter/bloom/fuse_table.h"

// This is part of the stored format.
namespace bloomfront::detail {

inline std::uint64_t fuse_hash(const FuseShape& shape, Fingerprint key) {
  const Product bits = draw(key, shape.salt);
  return bits.low ^ bits.high;
}

// The first cell rises with the hash, so keys sorted by hash walk the table from end to end.
inline std::array<std::uint64_t, 3> fuse_cells(const FuseShape& shape, std::uint64_t hash) {
  const std::uint64_t first = reduce(hash, shape.segments * shape.segment_cells);
  const std::uint64_t within = shape.segment_cells - 1;
  return {first, (first + shape.segment_cells) ^ (hash >> 18 & within),
          (first + 2 * shape.segment_cells) ^ (hash & within)};
}

inline std::uint64_t fuse_check(const FuseShape& shape, Fingerprint key) {
  return key.high >> (64 - shape.check_bits);
}

class FuseProbe {
 public:
  static constexpr std::size_t kAhead = 16;
  struct Place {
    std::array<std::uint64_t, 3> cells;
    std::uint64_t check;
  };

  FuseProbe(const FuseShape& shape, const std::byte* cells)
      : shape_(shape), cells_(cells, shape.cell_bits()) {}

  void locate(Fingerprint key, Place& place) const {
    place = {fuse_cells(shape_, fuse_hash(shape_, key)), fuse_check(shape_, key)};
#pragma GCC unroll 3
    for (const std::uint64_t cell : place.cells) __builtin_prefetch(cells_.address(cell));
  }

  [[nodiscard]] std::uint32_t find(const Place& place) const {
    const std::uint64_t sum = place.check ^ cells_.get(place.cells[0]) ^
                              cells_.get(place.cells[1]) ^ cells_.get(place.cells[2]);
    const bool absent = (sum << (64 - shape_.check_bits)) != 0 || shape_.keys == 0;
    // Without a branch, which would be guessed wrongly when half of the keys are present.
    return static_cast<std::uint32_t>(sum >> shape_.check_bits) |
           -static_cast<std::uint32_t>(absent);
  }

 private:
  FuseShape shape_;
  PackedCells<const std::byte> cells_;
};

}  // namespace bloomfront::detail
