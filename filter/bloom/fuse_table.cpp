#include "filter/bloom/fuse_table.h"

#include <bit>

#include "filter/bloom/checked_file.h"
#include "filter/bloom/detail/fuse_probe.h"
#include "filter/bloom/simd.h"

namespace bloomfront {

FuseTable::FuseTable(CheckedReader& file) : shape_(file.get<FuseShape>()) {
  const bool sound = std::has_single_bit(shape_.segment_cells) &&
                     shape_.segment_cells <= FuseShape::kMaxSegmentCells && shape_.segments > 0 &&
                     shape_.segments <= file.remaining() / shape_.segment_cells &&
                     FuseShape::is_check_size(shape_.check_bits) &&
                     shape_.value_bits <= kMaxValueBits;
  if (!sound) file.refuse("it is damaged or cut short (impossible sizes)");
  cells_ = file.map(shape_.bytes().count);
}

void FuseTable::write(CheckedWriter& file) const {
  file.put(shape_);
  file.write(cells_.get(), shape_.bytes().count);
}

std::uint32_t FuseTable::find(Fingerprint key) const {
  const detail::FuseProbe probe(shape_, cells_.get());
  detail::FuseProbe::Place place{};
  probe.locate(key, place);
  return probe.find(place);
}

template <typename Take>
void FuseTable::find_each(std::span<const Fingerprint> keys, Take take) const {
  detail::dispatch([&](auto) {
    const detail::FuseProbe probe(shape_, cells_.get());
    detail::for_each_place(probe, keys,
                           [&](std::size_t i, const auto& place) { take(i, probe.find(place)); });
  });
}

void FuseTable::find(std::span<const Fingerprint> keys, std::span<std::uint32_t> values) const {
  find_each(keys, [values](std::size_t i, std::uint32_t value) { values[i] = value; });
}

void FuseTable::may_contain(std::span<const Fingerprint> keys,
                            std::span<std::uint8_t> found) const {
  find_each(keys, [found](std::size_t i, std::uint32_t value) { found[i] = value != kAbsent; });
}

}  // namespace bloomfront
