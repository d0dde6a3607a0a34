#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace bloomfront {

// The stored bytes behind an Input.
class RawInput {
 public:
  explicit RawInput(const std::string& path);
  ~RawInput();
  RawInput(const RawInput&) = delete;
  RawInput& operator=(const RawInput&) = delete;

  [[nodiscard]] std::size_t read(std::span<char> into);
  [[nodiscard]] bool ready(std::chrono::milliseconds patience) const;
  void interrupt() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  [[noreturn]] void fail(const char* action) const;

  std::string name_;
  int descriptor_;
  int interruption_ = -1;  // An event, where a read can wait.
  std::optional<std::uint64_t> size_;
  std::atomic<std::uint64_t> bytes_read_ = 0;
};

}  // namespace bloomfront
