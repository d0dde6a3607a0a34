#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "filter/logs/line_reader.h"
#include "filter/replay/progress_line.h"

namespace bloomfront {

// The files of one command, which are read one after the other.
// Thread-safety: interrupt() may overlap any other call.
class FileSequence {
 public:
  // No paths means standard input. Throws at once for a file that is not there.
  FileSequence(std::vector<std::string> paths, ProgressLine& progress);

  // The next path, once the reader of the last has ended; none after the last.
  [[nodiscard]] std::optional<std::string> next_path();
  // `reader` must live until the next call of next_path().
  void watch(LineReader& reader);
  void show_progress();
  void interrupt();

  [[nodiscard]] std::uint64_t lines() const;
  // In all files, judging by those read so far. None for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> expected_lines() const;

 private:
  [[nodiscard]] std::optional<double> share_read() const;

  std::vector<std::string> paths_;
  std::size_t next_ = 0;
  std::optional<std::uint64_t> total_bytes_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  std::uint64_t earlier_lines_ = 0;
  ProgressLine& progress_;
  std::mutex mutex_;
  LineReader* reader_ = nullptr;
  bool interrupted_ = false;
};

}  // namespace bloomfront
