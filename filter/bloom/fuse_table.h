#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "filter/bloom/fingerprint.h"
#include "filter/bloom/units.h"

namespace bloomfront {

class CheckedReader;
class CheckedWriter;

// Where a binary fuse table (Graf and Lemire, 2022) puts a key: in one cell of each of three
// consecutive segments. That locality lets it be built with an eighth of its cells to spare.
struct FuseShape {
  static constexpr std::uint64_t kMaxSegmentCells = 1 << 18;
  static bool is_check_size(std::uint64_t bits) { return bits == 8 || bits == 16 || bits == 32; }

  std::uint64_t salt = 0;
  std::uint64_t segment_cells = 0;  // A power of two.
  std::uint64_t segments = 0;       // Those in which a key can start; two more follow.
  std::uint64_t check_bits = 0;
  std::uint64_t value_bits = 0;
  std::uint64_t keys = 0;

  [[nodiscard]] std::uint64_t cells() const { return (segments + 2) * segment_cells; }
  [[nodiscard]] std::uint64_t cell_bits() const { return check_bits + value_bits; }
  // A cell is read with one unaligned load, which may reach past the last.
  [[nodiscard]] Bytes bytes() const { return Bytes{cells() * cell_bits() / 8 + 8}; }
};

// The construction behind the XOR and Bloomier filters. The XOR of a key's three cells is a check,
// drawn from its fingerprint, and above that its value. Immutable; copies share their cells.
class FuseTable {
 public:
  static constexpr std::uint64_t kMaxKeys = 2'000'000'000;
  static constexpr std::uint32_t kMaxValueBits = 24;
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  // `values` is empty, or has one for each key. Of equal keys the first counts.
  // Throws std::invalid_argument unless `check_bits` is 8, 16 or 32 and the values fit.
  FuseTable(std::span<const Fingerprint> keys, std::span<const std::uint32_t> values,
            std::uint32_t check_bits);
  // Maps the cells that write() wrote.
  explicit FuseTable(CheckedReader& file);
  void write(CheckedWriter& file) const;

  // The value of a key. Any other gives kAbsent, but for one in 2^check_bits.
  [[nodiscard]] std::uint32_t find(Fingerprint key) const;
  void find(std::span<const Fingerprint> keys, std::span<std::uint32_t> values) const;
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const;

  [[nodiscard]] const FuseShape& shape() const { return shape_; }

 private:
  template <typename Take>
  void find_each(std::span<const Fingerprint> keys, Take take) const;

  FuseShape shape_;
  std::shared_ptr<const std::byte> cells_;
};

}  // namespace bloomfront
