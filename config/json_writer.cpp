#include "config/json_writer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/text.h"

namespace bloomfront {

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
  };
  const auto* unusual = std::find_if_not(text.begin(), text.end(), is_plain);
  out += '"';
  out.append(text.begin(), unusual);
  for (const char c : as_utf8({unusual, text.end()})) {
    if (c == '"' || c == '\\') out += '\\';
    if (absl::ascii_iscntrl(c)) {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

void JsonObject::append(double number) {
  members_ += std::isfinite(number) ? fmt::format("{}", number) : "null";
}

}  // namespace bloomfront
