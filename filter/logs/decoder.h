#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "filter/logs/raw_input.h"

namespace bloomfront {

// Turns stored bytes into the bytes that they stand for.
class Decoder {
 public:
  // Reads the first bytes of `raw`, which tell how it is packed.
  static std::unique_ptr<Decoder> open(RawInput& raw);
  virtual ~Decoder() = default;

  // Waits for input only while it has nothing to give. Returns 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
  // Stored bytes that have been read but not yet decoded.
  [[nodiscard]] virtual std::size_t unused() const = 0;
};

}  // namespace bloomfront
