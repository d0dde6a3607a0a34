#include "filter/replay/file_sequence.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "filter/bloom/units.h"

namespace bloomfront {

FileSequence::FileSequence(std::vector<std::string> paths, ProgressLine& progress)
    : paths_(std::move(paths)), progress_(progress) {
  if (paths_.empty()) paths_.emplace_back("-");
  for (const std::string& path : paths_) {
    struct stat status {};
    if ((path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status)) != 0) {
      const int cause = errno;
      throw std::system_error(cause, std::generic_category(), "cannot open " + path);
    }
    if (!S_ISREG(status.st_mode)) total_bytes_.reset();
    if (total_bytes_) *total_bytes_ += status.st_size;
  }
}

std::optional<std::string> FileSequence::next_path() {
  const std::lock_guard lock(mutex_);
  if (reader_ != nullptr) {
    earlier_bytes_ += reader_->input().bytes_read();
    earlier_lines_ += reader_->lines();
    reader_ = nullptr;
  }
  return next_ < paths_.size() ? std::optional(paths_[next_++]) : std::nullopt;
}

void FileSequence::watch(LineReader& reader) {
  const std::lock_guard lock(mutex_);
  reader_ = &reader;
  if (interrupted_) reader_->input().interrupt();
}

void FileSequence::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  if (reader_ != nullptr) reader_->input().interrupt();
}

std::uint64_t FileSequence::lines() const {
  return earlier_lines_ + (reader_ != nullptr ? reader_->lines() : 0);
}

std::optional<double> FileSequence::share_read() const {
  const std::uint64_t done =
      earlier_bytes_ + (reader_ != nullptr ? reader_->input().bytes_decoded() : 0);
  if (!total_bytes_ || done == 0 || done > *total_bytes_) return std::nullopt;
  return static_cast<double>(done) / static_cast<double>(*total_bytes_);
}

std::optional<std::uint64_t> FileSequence::expected_lines() const {
  const std::optional<double> share = share_read();
  return share ? std::optional<std::uint64_t>(static_cast<double>(lines()) / *share) : std::nullopt;
}

void FileSequence::show_progress() {
  // A pipe that trickles is not a long run.
  if (lines() < 100'000) return;
  progress_.update([&] {
    const std::optional<double> share = share_read();
    return fmt::format("read {} lines{}", format_count(lines()),
                       share ? fmt::format(" ({:.0f}%)", *share * 100) : "");
  });
}

}  // namespace bloomfront
