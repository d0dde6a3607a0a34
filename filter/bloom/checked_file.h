#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "filter/bloom/file.h"

namespace bloomfront {

// A checked file is an 8-byte magic, a 64-bit version, the contents, and an XXH3-64 of all that.
struct FileFormat {
  std::string_view magic;  // Exactly 8 characters.
  std::uint64_t version = 0;
  std::string_view name;  // For messages: "filter snapshot".
};

// The file is of another kind or version, cut short or changed. The message names it and the cause.
class DamagedFileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Checksum;

// Writes beside `path`, and replaces it atomically. Dropped unpublished, it leaves nothing behind.
class CheckedWriter {
 public:
  CheckedWriter(std::filesystem::path path, const FileFormat& format);
  ~CheckedWriter();

  void write(const void* data, std::size_t size);
  template <typename Plain>
  requires std::has_unique_object_representations_v<Plain>
  void put(const Plain& value) { write(&value, sizeof value); }
  // Ends the contents and waits for the disk. publish() does this if it has not been done.
  void sync();
  void publish();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  File file_;
  std::unique_ptr<Checksum> checksum_;  // Null once synced.
  std::uint64_t offset_ = 0;
};

// Reads the contents in order. Trust nothing that it gave until verify() has returned.
class CheckedReader {
 public:
  CheckedReader(const std::filesystem::path& path, const FileFormat& format);
  ~CheckedReader();

  // Check a stored size against this before allocating it.
  [[nodiscard]] std::uint64_t remaining() const { return end_ - offset_; }
  void read(void* data, std::size_t size);
  void skip(std::uint64_t size);
  template <typename Plain>
  requires std::has_unique_object_representations_v<Plain>
  [[nodiscard]] Plain get() {
    Plain value;
    read(&value, sizeof value);
    return value;
  }
  // Reads what is left, and compares the checksum.
  void verify();
  // Instead of reading: maps the next `size` bytes, which stay valid as long as the pointer does.
  [[nodiscard]] std::shared_ptr<const std::byte> map(std::uint64_t size);
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string description_;
  File file_;
  std::unique_ptr<Checksum> checksum_;
  std::uint64_t offset_ = 0;
  std::uint64_t end_ = 0;
};

// For small files, whole.
void write_checked_file(const std::filesystem::path& path, const FileFormat& format,
                        std::string_view contents);
[[nodiscard]] std::string read_checked_file(const std::filesystem::path& path,
                                            const FileFormat& format);
// Whether `path` is a regular file that starts with the format's magic.
[[nodiscard]] bool has_magic(const std::filesystem::path& path, const FileFormat& format);

}  // namespace bloomfront
