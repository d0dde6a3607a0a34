#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "filter/bloom/file.h"

namespace bloomfront {

// A text file that follows the store, such as crawl.jsonl. Each batch holds its text, so after a
// crash the file can be cut back or completed to agree with the store.
class AppendedFile {
 public:
  explicit AppendedFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Text for the open batch.
  [[nodiscard]] std::string& pending() { return pending_; }
  [[nodiscard]] std::uint64_t length() const { return length_; }

  // Cuts the file back to `length`. One that the user has emptied or removed goes on from there.
  void resume_at(std::uint64_t length);
  // Call once the pending text has committed.
  void write_pending();
  // May overlap with write_pending(), once create() has been called.
  void sync() const;
  void create();

 private:
  std::filesystem::path path_;
  std::optional<File> file_;
  std::uint64_t length_ = 0;
  std::string pending_;
};

}  // namespace bloomfront
