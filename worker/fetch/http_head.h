#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/protocol/bloomfront.pb.h"

// The header blocks of requests and responses.
namespace bloomfront {

// The fields of a response that a crawl acts on. They point into the block that was parsed.
struct ResponseHead {
  std::string_view content_type;
  std::string content_encoding;  // Every such field, joined.
  std::optional<std::uint64_t> content_length;
  std::string_view location;
  std::string_view retry_after;
  std::string_view etag;
  std::string_view last_modified;
  std::vector<std::string_view> robots_tags;
  std::vector<std::string_view> cookies;
};

[[nodiscard]] ResponseHead parse_response_head(std::string_view block);

// Retry-After in either form, as a wait of 0 to a year.
[[nodiscard]] std::chrono::milliseconds retry_after(std::string_view value,
                                                    std::chrono::system_clock::time_point now);

// The block as an archive holds it: without cookies, and with Transfer-Encoding renamed, because
// the body beside it is no longer in chunks.
[[nodiscard]] std::string archived_response_head(std::string_view block);

// The "Name: value" lines that a lease adds to libcurl's own. One that could end its line early is
// left out.
[[nodiscard]] std::vector<std::string> request_fields(const wire::Lease& lease);

// The request that is sent for a lease, less its secret headers.
[[nodiscard]] std::string archived_request(const wire::Lease& lease, std::string_view user_agent);

inline constexpr const char* kAcceptEncoding = "gzip";

}  // namespace bloomfront
