#pragma once

#include <string>
#include <string_view>

#include "filter/url/ascii.h"

namespace bloomfront {

// The URL Standard's percent-encode sets for http and https.
inline constexpr auto kEscapedInQuery = ascii::ByteSet("\"#<>'").and_unprintable();
inline constexpr auto kEscapedInPath = ascii::ByteSet("\"#<>?^`{}").and_unprintable();
inline constexpr auto kEscapedInUserinfo = ascii::ByteSet("\"#<>?^`{}/:;=@[\\]|").and_unprintable();

// Writes "%XX" and returns its end.
inline char* write_escape(char byte, char* out) {
  out[0] = '%';
  out[1] = "0123456789ABCDEF"[static_cast<unsigned char>(byte) >> 4];
  out[2] = "0123456789ABCDEF"[byte & 15];
  return out + 3;
}

void append_percent_encoded(std::string_view text, const ascii::ByteSet& escaped, std::string& out);

// A "%" that starts no escape stays as it is.
[[nodiscard]] std::string percent_decode(std::string_view text);

// Decodes the escapes of unreserved characters and writes the others in upper case (RFC 3986
// section 6.2.2). Idempotent. The result is `text` when nothing changes, and otherwise `scratch`.
[[nodiscard]] std::string_view normalize_escapes(std::string_view text, std::string& scratch);

}  // namespace bloomfront
