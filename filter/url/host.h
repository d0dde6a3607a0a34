#pragma once

#include <string_view>

namespace bloomfront {

// These take a host in canonical form, as UrlView::host() gives it.

[[nodiscard]] bool is_ip_address(std::string_view host);

// The suffix of `host` that someone registered, by the public suffix list. An address, a single
// label or a public suffix is its own domain. Thread-safe.
[[nodiscard]] std::string_view registrable_domain(std::string_view host);

}  // namespace bloomfront
