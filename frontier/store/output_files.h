#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "filter/bloom/file.h"

namespace bloomfront {

// crawl.jsonl and links.tsv. They follow the store: each batch holds what it adds to them, so after
// a crash they can be cut back to their last synced lengths and completed.
class OutputFiles {
 public:
  enum Index : std::uint8_t { kRecords, kLinks, kCount };
  using Parts = std::array<std::string, kCount>;
  // How long the files are after a batch.
  struct Mark {
    std::uint64_t batch = 0;
    std::array<std::uint64_t, kCount> lengths{};
  };

  explicit OutputFiles(const std::filesystem::path& directory);
  ~OutputFiles();

  // A file that is shorter, because the user has emptied or removed it, goes on from there.
  void cut_back_to(const Mark& mark);
  // Takes what a committed batch adds, and empties `parts`. Large parts are written on another
  // thread, whose failure a later call throws.
  void append(std::uint64_t batch, Parts& parts);
  // Puts `batch` on the disk, and perhaps later ones. Any thread may call it.
  Mark sync(std::uint64_t batch);

 private:
  void run();
  void write_queued(std::unique_lock<std::mutex>& lock);
  void write(Mark& mark);
  void open(std::size_t index);

  std::array<std::filesystem::path, kCount> paths_;
  std::array<std::optional<File>, kCount> files_;
  Parts writing_;
  std::string lines_;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  Parts queued_;
  std::uint64_t queued_batch_ = 0;
  Mark written_;
  bool handed_over_ = false;  // The other thread writes, until nothing is queued.
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace bloomfront
