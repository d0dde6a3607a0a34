#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bloomfront {

// Checks of the settings that are text. Each returns the value to store, or throws
// std::invalid_argument with a clause that says what is wrong.

[[nodiscard]] std::string checked_text(std::string_view text);
[[nodiscard]] std::string checked_pattern(std::string_view pattern);
[[nodiscard]] std::string checked_parameter(std::string_view name);
[[nodiscard]] std::string checked_header(std::string_view header);
[[nodiscard]] std::string checked_proxy(std::string_view url);
[[nodiscard]] std::string checked_nats_url(std::string_view urls);
[[nodiscard]] std::string checked_crawl_name(std::string_view name);
[[nodiscard]] std::string checked_address(std::string_view address);
// The canonical host, with ":port" if one was written. Takes "https://example.org/" too.
[[nodiscard]] std::string checked_host_name(std::string_view name);

struct Address {
  std::string host;  // An IPv6 address without its brackets.
  std::uint16_t port = 0;
};
// HOST:PORT. A port alone is on loopback.
[[nodiscard]] Address parse_address(std::string_view address);

[[nodiscard]] std::string mask_header(std::string_view header);
[[nodiscard]] std::string mask_credentials(std::string_view url);

}  // namespace bloomfront
