#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "frontier/core/now.h"

namespace bloomfront {

// Stored records are sequences of varints, length-prefixed strings and little-endian values.
// They are written in place of protobuf so that entries can be appended and read without copies.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  Encoder& number(std::uint64_t value) {
    std::array<char, kMaxNumberBytes> bytes;
    out_.append(bytes.data(), static_cast<std::size_t>(write(bytes.data(), value) - bytes.data()));
    return *this;
  }
  Encoder& text(std::string_view value) {
    number(value.size());
    out_.append(value);
    return *this;
  }
  // Numbers and texts as above, in one step. For hot paths. No text may point into the output.
  template <typename... Fields>
  Encoder& fields(const Fields&... each) {
    const std::size_t begin = out_.size();
    out_.resize(begin + (most_bytes(each) + ...));
    char* at = out_.data() + begin;
    ((at = write(at, each)), ...);
    out_.erase(static_cast<std::size_t>(at - out_.data()));
    return *this;
  }
  Encoder& time(WallTime value) {
    return number(static_cast<std::uint64_t>(value.time_since_epoch().count()));
  }
  template <typename T>
  Encoder& raw(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

 private:
  static constexpr std::size_t kMaxNumberBytes = 10;

  static std::size_t most_bytes(std::uint64_t /*number*/) { return kMaxNumberBytes; }
  static std::size_t most_bytes(std::string_view text) { return kMaxNumberBytes + text.size(); }
  static char* write(char* at, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at++ = static_cast<char>(number);
    return at;
  }
  static char* write(char* at, std::string_view text) {
    return std::copy(text.begin(), text.end(), write(at, text.size()));
  }

  std::string& out_;
};

// Reads what Encoder wrote. Throws std::runtime_error rather than read past the end.
class Decoder {
 public:
  explicit Decoder(std::string_view in) : in_(in) {}

  [[nodiscard]] bool done() const { return in_.empty(); }
  [[nodiscard]] std::string_view rest() const { return in_; }

  template <typename T = std::uint64_t>
  T number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value |= std::uint64_t{byte & 0x7FU} << (shift & 63);
      if (byte < 0x80) return static_cast<T>(value);
    }
  }
  std::string_view text() { return take(number()); }
  WallTime time() { return WallTime(Millis(number<std::int64_t>())); }
  template <typename T>
  T raw() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void ran_out() {
    throw std::runtime_error("a stored record ends too soon");
  }
  std::string_view take(std::size_t size) {
    if (size > in_.size()) ran_out();
    const std::string_view taken(in_.data(), size);
    in_.remove_prefix(size);
    return taken;
  }

  std::string_view in_;
};

}  // namespace bloomfront
