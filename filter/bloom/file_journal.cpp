#include "filter/bloom/file_journal.h"

#include <algorithm>

namespace bloomfront {
namespace {

constexpr std::size_t kBufferedKeys = (1 << 20) / sizeof(Fingerprint);
constexpr std::uint64_t kKeysARead = 8192;

// The entries [from, to) of the file, then a copy of those that were still in the buffer.
class FileJournalReader final : public Journal::Reader {
 public:
  FileJournalReader(const File* file, std::uint64_t from, std::uint64_t to,
                    std::vector<Fingerprint> tail)
      : file_(file), from_(from), to_(to), tail_(std::move(tail)) {}

  std::span<const Fingerprint> next() override {
    if (from_ == to_) {
      run_ = std::move(tail_);
      tail_.clear();
      return run_;
    }
    run_.resize(std::min(kKeysARead, to_ - from_));
    file_->read_at(from_ * sizeof(Fingerprint), run_.data(), run_.size() * sizeof(Fingerprint));
    from_ += run_.size();
    return run_;
  }

 private:
  const File* file_;
  std::uint64_t from_;
  std::uint64_t to_;
  std::vector<Fingerprint> tail_;
  std::vector<Fingerprint> run_;
};

}  // namespace

void FileJournal::append(std::span<const Fingerprint> fingerprints) {
  buffer_.insert(buffer_.end(), fingerprints.begin(), fingerprints.end());
  if (buffer_.size() < kBufferedKeys) return;
  if (!file_) file_.emplace(File::unnamed(directory_));
  file_->write_at(written_ * sizeof(Fingerprint), buffer_.data(),
                  buffer_.size() * sizeof(Fingerprint));
  written_ += buffer_.size();
  buffer_.clear();
}

std::unique_ptr<Journal::Reader> FileJournal::read(std::uint64_t from, std::uint64_t to) {
  const auto buffered = [&](std::uint64_t index) {
    return buffer_.data() + (std::max(index, written_) - written_);
  };
  return std::make_unique<FileJournalReader>(file_ ? &*file_ : nullptr, std::min(from, written_),
                                             std::min(to, written_),
                                             std::vector(buffered(from), buffered(to)));
}

}  // namespace bloomfront
