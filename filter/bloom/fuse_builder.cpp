// Builds a FuseTable by peeling: a key that is alone in a cell can be settled last, so it is taken
// out, which leaves others alone. The cells are then filled in the opposite order.
#include <cmath>
#include <stdexcept>

#include "filter/bloom/detail/fuse_probe.h"
#include "filter/bloom/detail/sorted_by_hash.h"
#include "filter/bloom/pages.h"

namespace bloomfront {
namespace {

struct HashedKey {
  std::uint64_t hash;
  std::uint64_t contents;  // The check, and above it the value.
};

// The sizes are the paper's. Peeling fails now and then; it gets more room if it keeps failing.
void size_for(FuseShape& shape, int failures) {
  const double keys = std::max(2.0, static_cast<double>(shape.keys));
  const auto segment_bits = static_cast<int>(std::log(keys) / std::log(3.33) + 2.25);
  shape.segment_cells = std::min(FuseShape::kMaxSegmentCells, std::uint64_t{1} << segment_bits);
  const double spare = std::max(1.125, 0.875 + 0.25 * std::log(1e6) / std::log(keys));
  const int steps = failures / 4;
  const double cells = keys * (spare + 0.005 * steps);
  const auto segments = std::ceil(cells / static_cast<double>(shape.segment_cells));
  shape.segments = std::max<std::uint64_t>(3, static_cast<std::uint64_t>(segments)) - 2;
}

// Keeps the first of equal keys. False if two different keys have the same hash.
bool drop_repeats(std::span<HashedKey>& keys, std::uint64_t check_bits) {
  std::size_t kept = 0;
  for (const HashedKey& key : keys) {
    if (kept == 0 || keys[kept - 1].hash != key.hash) {
      keys[kept++] = key;
    } else if ((keys[kept - 1].contents ^ key.contents) << (64 - check_bits) != 0) {
      return false;
    }
  }
  keys = keys.first(kept);
  return true;
}

struct PeelCell {
  std::uint32_t count;
  std::uint32_t keys;  // The XOR of their indices, which names a key that is alone.
};

// The cells in which keys were alone, in that order. Shorter than `keys` if peeling got stuck.
std::span<const std::uint32_t> peel(const FuseShape& shape, std::span<const HashedKey> keys,
                                    PeelCell* cells, std::uint32_t* order) {
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    for (const std::uint64_t cell : detail::fuse_cells(shape, keys[i].hash)) {
      ++cells[cell].count;
      cells[cell].keys ^= i;
    }
  }
  // Working through one segment's consequences at a time keeps to a part that is in the cache, and
  // a queue, unlike a stack, lets the loads of several keys overlap.
  std::size_t peeled = 0;
  std::size_t queued = 0;
  for (std::uint64_t start = 0; start < shape.cells(); start += shape.segment_cells) {
    const std::uint64_t end = start + shape.segment_cells;
    for (std::uint64_t cell = start; cell < end; ++cell) {
      order[queued] = static_cast<std::uint32_t>(cell);
      queued += cells[cell].count == 1;
    }
    for (std::size_t next = peeled; next < queued; ++next) {
      if (next + 8 < queued) {
        const PeelCell& soon = cells[order[next + 8]];
        __builtin_prefetch(&keys[soon.count == 1 ? soon.keys : 0]);
      }
      const std::uint32_t alone = order[next];
      if (cells[alone].count != 1) continue;
      const std::uint32_t key = cells[alone].keys;
      order[peeled++] = alone;
      for (const std::uint64_t cell : detail::fuse_cells(shape, keys[key].hash)) {
        cells[cell].keys ^= key;
        order[queued] = static_cast<std::uint32_t>(cell);
        queued += static_cast<int>(--cells[cell].count == 1) & static_cast<int>(cell < end);
      }
      cells[alone].keys = key;
    }
    queued = peeled;
  }
  return {order, peeled};
}

std::shared_ptr<const std::byte> solve(const FuseShape& shape, std::span<const HashedKey> keys) {
  const Pages peel_pages(Bytes{shape.cells() * sizeof(PeelCell)});
  const Pages order_pages(Bytes{(shape.cells() + 1) * sizeof(std::uint32_t)});
  auto* peel_cells = peel_pages.data<PeelCell>();
  const auto order = peel(shape, keys, peel_cells, order_pages.data<std::uint32_t>());
  if (order.size() < keys.size()) return nullptr;

  const auto pages = std::make_shared<Pages>(shape.bytes());
  const detail::PackedCells cells(pages->data(), shape.cell_bits());
  for (std::size_t left = order.size(); left > 0; --left) {
    const std::uint32_t alone = order[left - 1];
    const HashedKey& key = keys[peel_cells[alone].keys];
    std::uint64_t rest = key.contents;
    for (const std::uint64_t cell : detail::fuse_cells(shape, key.hash)) rest ^= cells.get(cell);
    cells.flip(alone, rest);
  }
  return {pages, pages->data()};
}

}  // namespace

FuseTable::FuseTable(std::span<const Fingerprint> keys, std::span<const std::uint32_t> values,
                     std::uint32_t check_bits) {
  const std::uint32_t largest =
      values.empty() ? 0 : *std::max_element(values.begin(), values.end());
  shape_.check_bits = check_bits;
  shape_.value_bits = std::bit_width(largest);
  if (!FuseShape::is_check_size(check_bits)) {
    throw std::invalid_argument("a static filter's fingerprints have 8, 16 or 32 bits");
  }
  if (shape_.value_bits > kMaxValueBits || (!values.empty() && values.size() != keys.size())) {
    throw std::invalid_argument("a Bloomier filter takes one value under 2^24 for each key");
  }
  if (keys.size() > kMaxKeys) {
    throw std::invalid_argument("a static filter takes at most " + format_count(kMaxKeys) +
                                " keys");
  }
  const Pages pages(Bytes{keys.size() * sizeof(HashedKey)});
  for (int failures = 0; !cells_; ++failures) {
    if (failures == 200) throw std::runtime_error("a static filter's keys must be fingerprints");
    shape_.salt = detail::mix(shape_.salt + detail::kGoldenRatio);
    std::span hashed(pages.data<HashedKey>(), keys.size());
    detail::sort_by_hash(hashed, [&](std::size_t i) {
      const std::uint64_t value = values.empty() ? 0 : values[i];
      return HashedKey{detail::fuse_hash(shape_, keys[i]),
                       detail::fuse_check(shape_, keys[i]) | value << check_bits};
    });
    if (!drop_repeats(hashed, check_bits)) continue;
    shape_.keys = hashed.size();
    size_for(shape_, failures);
    cells_ = solve(shape_, hashed);
  }
}

}  // namespace bloomfront
