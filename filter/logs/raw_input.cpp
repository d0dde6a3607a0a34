#include "filter/logs/raw_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace bloomfront {

RawInput::RawInput(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("open");
  struct stat status {};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = status.st_size;
    ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_SEQUENTIAL);
    return;
  }
  if (S_ISDIR(status.st_mode)) {
    ::close(descriptor_);
    throw std::runtime_error(name_ + " is a directory; name a file in it, such as crawl.jsonl");
  }
  interruption_ = ::eventfd(0, EFD_CLOEXEC);
  // A larger pipe lets its writer run ahead by whole blocks. A refusal costs only speed.
  ::fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

RawInput::~RawInput() {
  ::close(descriptor_);
  if (interruption_ >= 0) ::close(interruption_);
}

std::size_t RawInput::read(std::span<char> into) {
  while (true) {
    if (!size_) {
      std::array<pollfd, 2> events{{{descriptor_, POLLIN, 0}, {interruption_, POLLIN, 0}}};
      if (::poll(events.data(), events.size(), -1) < 0 && errno == EINTR) continue;
      if (events[1].revents != 0) throw std::runtime_error("stopped reading " + name_);
    }
    const ssize_t count = ::read(descriptor_, into.data(), into.size());
    if (count >= 0) {
      bytes_read_ += count;
      return count;
    }
    if (errno != EINTR && errno != EAGAIN) fail("read");
  }
}

bool RawInput::ready(std::chrono::milliseconds patience) const {
  pollfd event{descriptor_, POLLIN, 0};
  return size_ || ::poll(&event, 1, static_cast<int>(patience.count())) > 0;
}

void RawInput::interrupt() const {
  if (interruption_ >= 0) ::eventfd_write(interruption_, 1);
}

void RawInput::fail(const char* action) const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          std::string("cannot ") + action + " " + name_);
}

}  // namespace bloomfront
