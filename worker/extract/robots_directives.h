#pragma once

#include <string_view>

namespace bloomfront {

// Whether one X-Robots-Tag header value, or the content of a robots <meta>, tells this crawler to
// follow no links.
[[nodiscard]] bool robots_tag_forbids_links(std::string_view value, std::string_view user_agent);

}  // namespace bloomfront
