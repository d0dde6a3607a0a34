#pragma once

#include <string>
#include <string_view>

namespace bloomfront {

namespace detail {
[[nodiscard]] std::string_view strip_blanks(std::string_view text);
}

// Without the white space, no-break spaces and byte order marks at either end.
[[nodiscard]] inline std::string_view trim_blanks(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < '\x7f'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  return detail::strip_blanks(text);
}

// With \xHH for each byte that is not UTF-8, or that could steer a terminal or reorder a line.
[[nodiscard]] std::string visible(std::string_view text);

}  // namespace bloomfront
