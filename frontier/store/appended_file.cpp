#include "frontier/store/appended_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace bloomfront {

void AppendedFile::create() {
  if (!file_) file_.emplace(path_, O_WRONLY | O_CREAT | O_APPEND);
}

void AppendedFile::resume_at(std::uint64_t length) {
  if (std::filesystem::exists(path_)) create();
  length_ = std::min(length, file_ ? file_->size() : 0);
  if (file_ && file_->size() > length_ &&
      ::ftruncate(file_->descriptor(), static_cast<off_t>(length_)) != 0) {
    file_->fail("shorten");
  }
}

void AppendedFile::write_pending() {
  if (pending_.empty()) return;
  create();
  file_->write_at(length_, pending_.data(), pending_.size());
  length_ += pending_.size();
  pending_.clear();
}

void AppendedFile::sync() const {
  if (file_) file_->sync();
}

}  // namespace bloomfront
