#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "filter/bloom/fingerprint.h"
#include "filter/url/url.h"

namespace bloomfront {

// A host, or one URL on it.
struct ListEntry {
  std::string_view host;  // Canonical.
  std::optional<UrlView> url;

  [[nodiscard]] Fingerprint key() const;
};

// Reads "bad.example", "*.bad.example", "||bad.example^", an address, or a URL with or without its
// scheme. A URL that is only a site's root stands for the host. The result points into `word` or
// `scratch`.
[[nodiscard]] std::optional<ListEntry> parse_entry(std::string_view word, std::string& scratch);

// Whether `text` is a dotted name that is canonical as it stands, as most lines of most lists are.
[[nodiscard]] bool is_plain_name(std::string_view text);

// "bad.example." and "bad.example" are one host.
[[nodiscard]] constexpr std::string_view without_final_dot(std::string_view host) {
  return host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
}

}  // namespace bloomfront
