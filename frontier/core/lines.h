#pragma once

#include <algorithm>
#include <string_view>

namespace bloomfront {

// Calls `visit` with each line that is not empty. The wire carries lists of URLs in this form.
template <typename Visit>
void for_each_line(std::string_view text, Visit&& visit) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    if (end > 0) visit(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace bloomfront
