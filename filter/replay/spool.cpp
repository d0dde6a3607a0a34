#include "filter/replay/spool.h"

namespace bloomfront {
namespace {

constexpr std::size_t kSpoolBuffer = 256 << 10;
// Copying a piece of this size into the buffer would cost more than the system call that it saves.
constexpr std::size_t kSpoolDirectWrite = 32 << 10;

}  // namespace

std::uint64_t Spool::append(const void* data, std::size_t size) {
  const std::uint64_t start = this->size();
  if (buffer_.size() + size > kSpoolBuffer || size >= kSpoolDirectWrite) {
    write(buffer_.data(), buffer_.size());
    buffer_.clear();
  }
  if (size >= kSpoolDirectWrite) {
    write(data, size);
  } else {
    buffer_.append(static_cast<const char*>(data), size);
  }
  return start;
}

void Spool::write(const void* data, std::size_t size) {
  if (!file_) file_.emplace(File::unnamed());
  file_->write_at(written_, data, size);
  written_ += size;
}

void Spool::read(std::uint64_t offset, void* data, std::size_t size) const {
  const std::size_t from_file =
      std::min<std::uint64_t>(size, written_ - std::min(offset, written_));
  if (from_file > 0) file_->read_at(offset, data, from_file);
  if (from_file < size) {
    buffer_.copy(static_cast<char*>(data) + from_file, size - from_file,
                 offset + from_file - written_);
  }
}

}  // namespace bloomfront
