#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace bloomfront {

class Decoder;
class RawInput;

// The bytes of a file, or of standard input for "-", with gzip and zstd undone. A cut or damaged
// archive throws std::runtime_error; it never reads as a shorter one.
// Thread-safety: interrupt() and bytes_read() may overlap any other call.
class Input {
 public:
  explicit Input(const std::string& path);
  ~Input();

  // Waits for the first byte only. Returns 0 at the end.
  [[nodiscard]] std::size_t read(std::span<char> into);
  // False if read() might still have to wait after `patience`.
  [[nodiscard]] bool ready(std::chrono::milliseconds patience) const;
  // Makes a read() that waits, now or later, throw.
  void interrupt();

  // The path, or "standard input".
  [[nodiscard]] const std::string& name() const;
  // Both count stored bytes, before decompression. A pipe has no size.
  [[nodiscard]] std::optional<std::uint64_t> size() const;
  [[nodiscard]] std::uint64_t bytes_read() const;
  // The part of bytes_read() that what read() has returned came from.
  [[nodiscard]] std::uint64_t bytes_decoded() const;

 private:
  std::unique_ptr<RawInput> raw_;
  std::unique_ptr<Decoder> decoder_;  // Chosen by the first read().
};

}  // namespace bloomfront
