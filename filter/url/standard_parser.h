#pragma once

#include "filter/url/url.h"

namespace bloomfront {

// The URL Standard's basic URL parser for http and https, with no short cuts: parse_url() and
// resolve_url() give the same results sooner. `base` may be null. The result points into `out`.
[[nodiscard]] std::optional<UrlView> parse_by_standard(std::string_view input, const UrlView* base,
                                                       std::string& out, UrlError* error = nullptr);

// 1 for the path segment ".", 2 for "..", in any spelling; 0 for every other.
[[nodiscard]] int dots_in_segment(std::string_view segment);

}  // namespace bloomfront
