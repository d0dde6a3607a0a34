#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "filter/bloom/file.h"

namespace bloomfront {

// A WARC file that is being written. Beside it stands a hidden marker, which its writer holds
// locked and which says how much of the file is known to be on disk. A finished file has none.
// Failures throw std::system_error.
class WarcFile {
 public:
  // Makes a file with a new name in `directory`.
  explicit WarcFile(const std::filesystem::path& directory);
  // Cuts off whatever was not synced.
  ~WarcFile();

  [[nodiscard]] std::string name() const { return path_.filename(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void append(std::string_view bytes);
  // `end` is where a record that has been appended ends. Another thread may append meanwhile.
  void sync(std::uint64_t end);

 private:
  std::filesystem::path path_;
  std::optional<File> marker_;
  std::optional<File> file_;
  std::uint64_t size_ = 0;
  std::uint64_t synced_ = 0;
};

// Cuts each file that a dead worker left unfinished in `directory` back to its last whole record.
// Reads only what that worker had not synced.
void mend_warc_files(const std::filesystem::path& directory);

}  // namespace bloomfront
