#include "filter/url/percent.h"

#include "filter/url/byte_vector.h"

namespace bloomfront {
namespace {

// The byte that the escape at text[at] stands for, or -1 when no escape is there.
int escaped_byte(std::string_view text, std::size_t at) {
  if (text[at] != '%' || at + 2 >= text.size()) return -1;
  const int high = ascii::hex_value(text[at + 1]);
  const int low = ascii::hex_value(text[at + 2]);
  return high < 0 || low < 0 ? -1 : high * 16 + low;
}

bool is_unreserved(char c) {
  return ascii::is_letter(c) || ascii::is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~';
}

// Marks a "%" that is followed by a lower-case digit, or by a digit that printable ASCII has.
constexpr auto kEscapeMayChange = [](bytes::Vector v) {
  const bytes::Vector lower_case = bytes::in_range(v, 'a', 'f');
  return (v == '%') &
         bytes::following(bytes::in_range(v, '2', '7') | lower_case | bytes::following(lower_case));
};

// Decoding a hexadecimal digit here would turn a stray "%" into an escape, as in "%%37E".
bool follows_stray_percent(std::string_view before) {
  if (!before.empty() && ascii::hex_value(before.back()) >= 0) before.remove_suffix(1);
  return before.ends_with('%');
}

}  // namespace

void append_percent_encoded(std::string_view text, const ascii::ByteSet& escaped,
                            std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + 3 * text.size());
  char* end = out.data() + start;
  for (const char c : text) {
    // No branch, because text in other scripts mixes both kinds of byte.
    const bool escape = escaped(c);
    write_escape(c, end);
    *end = escape ? '%' : c;
    end += escape ? 3 : 1;
  }
  out.resize(end - out.data());
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const int byte = escaped_byte(text, at);
    decoded += byte < 0 ? text[at] : static_cast<char>(byte);
    if (byte >= 0) at += 2;
  }
  return decoded;
}

std::string_view normalize_escapes(std::string_view text, std::string& scratch) {
  std::size_t copied = 0;
  for (std::size_t at = text.find('%'); at < text.size();
       at = bytes::find<3, 2>(text, at + 1, kEscapeMayChange)) {
    const int value = escaped_byte(text, at);
    if (value < 0) continue;
    const char byte = static_cast<char>(value);
    const bool decode = is_unreserved(byte) &&
                        !(ascii::hex_value(byte) >= 0 && follows_stray_percent(text.substr(0, at)));
    if (!decode && text[at + 1] < 'a' && text[at + 2] < 'a') continue;
    if (copied == 0) scratch.clear();
    scratch.append(text, copied, at - copied);
    copied = at + 3;
    if (decode) {
      scratch += byte;
    } else {
      char escape[3];
      scratch.append(escape, write_escape(byte, escape) - escape);
    }
  }
  return copied == 0 ? text : scratch.append(text, copied);
}

}  // namespace bloomfront
