#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bloomfront::detail {

// An array of cells of up to 57 bits, with no gaps. It needs 8 spare bytes after the last.
template <typename Byte>
class PackedCells {
 public:
  PackedCells(Byte* bytes, std::uint64_t cell_bits)
      : bytes_(bytes), cell_bits_(cell_bits), mask_((std::uint64_t{1} << cell_bits) - 1) {}

  [[nodiscard]] std::uint64_t mask() const { return mask_; }
  [[nodiscard]] Byte* address(std::uint64_t cell) const { return bytes_ + cell * cell_bits_ / 8; }
  [[nodiscard]] std::uint64_t get(std::uint64_t cell) const {
    return word_at(cell) >> cell * cell_bits_ % 8 & mask_;
  }
  void flip(std::uint64_t cell, std::uint64_t bits) const {
    const std::uint64_t word = word_at(cell) ^ bits << cell * cell_bits_ % 8;
    std::memcpy(address(cell), &word, sizeof word);
  }

 private:
  [[nodiscard]] std::uint64_t word_at(std::uint64_t cell) const {
    std::uint64_t word = 0;
    std::memcpy(&word, address(cell), sizeof word);
    return word;
  }

  Byte* bytes_;
  std::uint64_t cell_bits_;
  std::uint64_t mask_;
};

}  // namespace bloomfront::detail
