#pragma once

#include <string_view>

#include "filter/url/ascii.h"

namespace bloomfront {

// The name at the start of a User-Agent value or of a robots.txt user-agent line: "FooBot" in
// "FooBot/2.1". Digits count, which RFC 9309 leaves out, so that "MJ12bot" is not taken for "MJ".
constexpr std::string_view leading_token(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (ascii::is_letter(text[size]) || ascii::is_digit(text[size]) ||
                                text[size] == '-' || text[size] == '_')) {
    ++size;
  }
  return text.substr(0, size);
}

// The name by which sites address a crawler: "FooBot" in "FooBot/2.1" and in
// "Mozilla/5.0 (compatible; FooBot/2.1)".
constexpr std::string_view product_token(std::string_view user_agent) {
  constexpr std::string_view kMarker = "compatible;";
  const std::size_t marker = user_agent.find(kMarker);
  if (marker != std::string_view::npos) user_agent.remove_prefix(marker + kMarker.size());
  return leading_token(ascii::trim_front(user_agent));
}

}  // namespace bloomfront
