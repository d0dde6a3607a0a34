#include "config/json_writer.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace bloomfront {

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
  };
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  out += '"';
  for (std::size_t next = 0; next < text.size();) {
    std::size_t start = next;
    next = std::find_if_not(bytes + start, bytes + text.size(), is_plain) - bytes;
    out.append(text, start, next - start);
    if (next == text.size()) break;

    start = next;
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(bytes, next, text.size(), character);
    if (character == '"' || character == '\\') {
      out += {'\\', static_cast<char>(character)};
    } else if (character < 0xa0 || character == 0xfffd) {
      out += fmt::format("\\u{:04x}", character);
    } else {
      out.append(text, start, next - start);
    }
  }
  out += '"';
}

void JsonObject::append(double number) {
  members_ += std::isfinite(number) ? fmt::format("{}", number) : "null";
}

}  // namespace bloomfront
