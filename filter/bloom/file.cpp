#include "filter/bloom/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace bloomfront {
namespace {

// Repeats a read or a write until it is whole. False, with errno set, if it cannot be.
template <typename Transfer>
bool transfer_all(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = transfer(done);
    if (count == 0) errno = ENODATA;
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

std::filesystem::path temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace

File::File(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {}

File::File(const std::filesystem::path& path, int open_flags)
    : name_(path), descriptor_(open(path.c_str(), open_flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("open");
}

File File::unnamed(std::filesystem::path directory) {
  if (directory.empty()) directory = temporary_directory();
  std::string name = "a temporary file in " + directory.string();
  std::string path = directory / "bloomfront-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  File file(descriptor, std::move(name));
  if (descriptor < 0) file.fail("create");
  unlink(path.c_str());
  return file;
}

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::write_at(std::uint64_t offset, const void* data, std::size_t size) const {
  const auto write = [&](std::size_t done) {
    return pwrite(descriptor_, static_cast<const char*>(data) + done, size - done,
                  static_cast<off_t>(offset + done));
  };
  if (!transfer_all(size, write)) fail("write");
}

void File::read_at(std::uint64_t offset, void* data, std::size_t size) const {
  const auto read = [&](std::size_t done) {
    return pread(descriptor_, static_cast<char*>(data) + done, size - done,
                 static_cast<off_t>(offset + done));
  };
  if (!transfer_all(size, read)) fail("read");
}

bool File::shorten_to(std::uint64_t length) const {
  if (size() <= length) return false;
  if (::ftruncate(descriptor_, static_cast<off_t>(length)) != 0) fail("shorten");
  return true;
}

void File::sync() const {
  if (fsync(descriptor_) != 0) fail("write");
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return static_cast<std::uint64_t>(status.st_size);
}

void File::fail(const char* action) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + action + ' ' + name_);
}

}  // namespace bloomfront
