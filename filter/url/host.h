#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bloomfront {

// Appends a host as the URL Standard serialises it: in lower case, international names in Punycode,
// addresses in their usual form. False, with anything at all appended, when `written` is no host.
[[nodiscard]] bool append_canonical_host(std::string_view written, std::string& out);

// The same for a name that a user typed, without scheme or port.
[[nodiscard]] std::optional<std::string> canonical_host(std::string_view written);

// These take a host in canonical form, as UrlView::host() gives it.

[[nodiscard]] bool is_ip_address(std::string_view host);

// The suffix of `host` that someone registered, by the public suffix list. An address, a single
// label or a public suffix is its own domain. Thread-safe.
[[nodiscard]] std::string_view registrable_domain(std::string_view host);

}  // namespace bloomfront
