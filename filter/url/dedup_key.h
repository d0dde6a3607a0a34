#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "filter/url/url.h"

namespace bloomfront {

// Opt-in rules that may merge different pages. They shape the key, never the URL that is fetched.
struct KeyRules {
  bool sort_query = false;
  std::vector<std::string> drop_params;  // A name, or a prefix followed by "*".
  bool operator==(const KeyRules&) const = default;
};

// What two spellings of one URL share: escapes normalised by RFC 3986 section 6.2.2, then `rules`.
// The result is `url.text` when nothing changes, and otherwise points into `scratch`,
// which `url` must not point into.
[[nodiscard]] std::string_view dedup_key(const UrlView& url, const KeyRules& rules,
                                         std::string& scratch);

}  // namespace bloomfront
