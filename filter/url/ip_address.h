#pragma once

#include <string>
#include <string_view>

namespace bloomfront {

// Whether the last label of a lower-case host is a number, so that it must be an IPv4 address.
[[nodiscard]] bool ends_in_number(std::string_view host);

// Each appends the URL Standard's form of an address, or returns false when `text` is none.
// IPv4 may be written in octal or hexadecimal, in one to four parts. IPv6 comes without brackets.
[[nodiscard]] bool append_ipv4(std::string_view text, std::string& out);
[[nodiscard]] bool append_ipv6(std::string_view text, std::string& out);

}  // namespace bloomfront
