#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

namespace bloomfront {

// An open file whose reads and writes are whole. Failures throw std::system_error with its name.
class File {
 public:
  File(const std::filesystem::path& path, int open_flags);
  // Has no name in `directory`, by default $TMPDIR or /tmp, and vanishes when closed.
  static File unnamed(std::filesystem::path directory = {});
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // Calls on different ranges may overlap in time.
  void write_at(std::uint64_t offset, const void* data, std::size_t size) const;
  void read_at(std::uint64_t offset, void* data, std::size_t size) const;
  void sync() const;
  // Cuts off what follows `length`. False if nothing did.
  bool shorten_to(std::uint64_t length) const;
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[noreturn]] void fail(const char* action) const;

 private:
  File(int descriptor, std::string name);

  std::string name_;
  int descriptor_;
};

}  // namespace bloomfront
