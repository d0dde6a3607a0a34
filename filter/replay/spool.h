#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "filter/bloom/file.h"

namespace bloomfront {

// Bytes that are appended and read back within one run. All but the newest lie in an unnamed file
// in $TMPDIR. Thread-safety: reads may overlap each other.
class Spool {
 public:
  // Returns where they start.
  std::uint64_t append(const void* data, std::size_t size);
  template <typename Record>
  std::uint64_t append(std::span<Record> records) {
    return append(records.data(), records.size_bytes());
  }
  void read(std::uint64_t offset, void* data, std::size_t size) const;
  [[nodiscard]] std::uint64_t size() const { return written_ + buffer_.size(); }

 private:
  void write(const void* data, std::size_t size);

  std::optional<File> file_;
  std::uint64_t written_ = 0;
  std::string buffer_;
};

// Reads a spool of records in order, also those that are appended meanwhile.
template <typename Record>
class SpoolCursor {
 public:
  explicit SpoolCursor(const Spool& spool, std::uint64_t from = 0, std::uint64_t to = UINT64_MAX)
      : spool_(&spool), from_(from), to_(to) {}

  // Null at the end.
  [[nodiscard]] const Record* front() {
    if (next_ == piece_.size()) {
      const std::uint64_t left = (std::min(to_, spool_->size()) - from_) / sizeof(Record);
      if (left == 0) return nullptr;
      piece_.resize(std::min(kPiece, left));
      spool_->read(from_, piece_.data(), piece_.size() * sizeof(Record));
      from_ += piece_.size() * sizeof(Record);
      next_ = 0;
    }
    return &piece_[next_];
  }
  void pop() { ++next_; }

 private:
  static constexpr std::uint64_t kPiece = 512;

  const Spool* spool_;
  std::uint64_t from_;
  std::uint64_t to_;
  std::vector<Record> piece_;
  std::size_t next_ = 0;
};

}  // namespace bloomfront
