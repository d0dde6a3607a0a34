#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "filter/bloom/file.h"
#include "filter/bloom/journal.h"

namespace bloomfront {

// A journal for one run: 16 bytes a key in an unnamed file, made when the first megabyte is full.
class FileJournal final : public Journal {
 public:
  // By default the file is in $TMPDIR, or /tmp.
  explicit FileJournal(std::filesystem::path directory = {}) : directory_(std::move(directory)) {}

  void append(std::span<const Fingerprint> fingerprints) override;
  [[nodiscard]] std::uint64_t size() const override { return written_ + buffer_.size(); }
  [[nodiscard]] std::unique_ptr<Reader> read(std::uint64_t from, std::uint64_t to) override;

 private:
  std::filesystem::path directory_;
  std::optional<File> file_;
  std::uint64_t written_ = 0;
  std::vector<Fingerprint> buffer_;
};

}  // namespace bloomfront
