#include "filter/url/ip_address.h"

#include <arpa/inet.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "filter/url/ascii.h"

namespace bloomfront {
namespace {

// Stops growing at 2^32, which no part of an address may reach.
std::optional<std::uint64_t> ipv4_number(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const int radix = text.starts_with("0x") ? 16 : text.starts_with('0') ? 8 : 10;
  std::uint64_t value = 0;
  for (const char c : text.substr(radix == 16 ? 2 : 0)) {
    const int digit = ascii::hex_value(c);
    if (digit < 0 || digit >= radix) return std::nullopt;
    value = std::min(value * radix + digit, std::uint64_t{1} << 32);
  }
  return value;
}

void append_number(unsigned value, int radix, std::string& out) {
  char digits[8];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value, radix).ptr - digits);
}

}  // namespace

bool ends_in_number(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  std::size_t begin = host.size();
  while (begin > 0 && (ascii::hex_value(host[begin - 1]) >= 0 || host[begin - 1] == 'x')) --begin;
  if (begin == host.size() || (begin > 0 && host[begin - 1] != '.')) return false;
  const std::string_view label = host.substr(begin);
  return std::all_of(label.begin(), label.end(), ascii::is_digit) || ipv4_number(label).has_value();
}

bool append_ipv4(std::string_view text, std::string& out) {
  if (text.ends_with('.')) text.remove_suffix(1);
  std::uint64_t address = 0;
  int bits_left = 32;
  for (std::size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    const auto part = ipv4_number(text.substr(0, dot));
    if (!part || *part > 255 || bits_left == 8) return false;
    bits_left -= 8;
    address |= *part << bits_left;
    text.remove_prefix(dot + 1);
  }
  const auto last = ipv4_number(text);
  if (!last || *last >> bits_left != 0) return false;
  address |= *last;
  for (int shift = 24; shift >= 0; shift -= 8) {
    append_number(address >> shift & 255, 10, out);
    if (shift > 0) out += '.';
  }
  return true;
}

bool append_ipv6(std::string_view text, std::string& out) {
  std::uint16_t pieces[8];
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(AF_INET6, std::string(text).c_str(), pieces) != 1) {
    return false;
  }
  // inet_ntop would end some addresses in dotted form, which the URL Standard never does.
  int gap_begin = 8;
  int gap_size = 1;
  for (int i = 0, zeros = 0; i < 8; ++i) {
    zeros = pieces[i] == 0 ? zeros + 1 : 0;
    if (zeros > gap_size) {
      gap_size = zeros;
      gap_begin = i + 1 - zeros;
    }
  }
  for (int i = 0; i < 8; ++i) {
    if (i == gap_begin) {
      out += i == 0 ? "::" : ":";
      i += gap_size - 1;
    } else {
      append_number(ntohs(pieces[i]), 16, out);
      if (i < 7) out += ':';
    }
  }
  return true;
}

}  // namespace bloomfront
