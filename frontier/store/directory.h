#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "filter/bloom/file.h"
#include "frontier/store/output_files.h"

namespace bloomfront {

// Covers every record in the database. Raise it with any change that older code would misread.
inline constexpr std::uint32_t kCrawlFormatVersion = 1;

// A crawl directory's lock and its `format` file. That file holds the format version, and the last
// batch known to be on disk with the output files' lengths then. The batch exposes a damaged
// write-ahead log, which RocksDB opens in silence.
class Directory {
 public:
  enum class Access : std::uint8_t { kOwn, kRead };
  using Synced = OutputFiles::Mark;

  // kOwn creates the directory and locks it until this is destroyed. Throws if another process has
  // it, or if its format is damaged or newer.
  Directory(std::filesystem::path path, Access access);

  [[nodiscard]] static bool holds_crawl(const std::filesystem::path& path);
  [[nodiscard]] static bool in_use(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool read_only() const { return !lock_; }
  // As found on opening; batch 0 for a new directory.
  [[nodiscard]] const Synced& synced() const { return synced_; }
  // A power cut may bring back an earlier one, unless sync_format() follows.
  void set_synced(const Synced& synced);
  void sync_format() const { format_->sync(); }

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const;

 private:
  void read_format();

  std::filesystem::path path_;
  std::optional<File> lock_;
  std::optional<File> format_;
  Synced synced_;
};

}  // namespace bloomfront
