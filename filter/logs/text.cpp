#include "filter/logs/text.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <array>

namespace bloomfront {
namespace {

constexpr std::array<std::string_view, 6> kBlanks{" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};

bool steers_display(UChar32 c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string_view detail::strip_blanks(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
#pragma GCC unroll 6
    for (const std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string visible(std::string_view text) {
  std::string shown;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    std::size_t at = next;
    UChar32 character = 0;  // Negative where the bytes are not UTF-8.
    U8_NEXT(bytes, next, text.size(), character);
    for (; at < next; ++at) {
      shown +=
          steers_display(character) ? fmt::format("\\x{:02x}", bytes[at]) : std::string{text[at]};
    }
  }
  return shown;
}

}  // namespace bloomfront
