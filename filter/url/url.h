#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bloomfront {

// An http(s) URL as the URL Standard serialises it, without the fragment. Owns nothing.
struct UrlView {
  std::string_view text;
  std::uint32_t host_begin = 0;   // Past "://" and any "user:password@".
  std::uint32_t host_end = 0;     // At ":port" or the path.
  std::uint32_t path_begin = 0;   // At the first "/" of the path.
  std::uint32_t query_begin = 0;  // At "?", or text.size().

  [[nodiscard]] bool secure() const { return text[4] == 's'; }
  [[nodiscard]] std::string_view scheme() const { return text.substr(0, secure() ? 5 : 4); }
  // "user:password", still percent-encoded; empty when there is none.
  [[nodiscard]] std::string_view userinfo() const {
    const std::size_t begin = scheme().size() + 3;
    return text.substr(begin, host_begin > begin ? host_begin - begin - 1 : 0);
  }
  [[nodiscard]] std::string_view host() const {
    return text.substr(host_begin, host_end - host_begin);
  }
  // The host, with ":port" unless the port is the scheme's default.
  [[nodiscard]] std::string_view host_and_port() const {
    return text.substr(host_begin, path_begin - host_begin);
  }
  // Everything before the path. This is the origin when there is no userinfo.
  [[nodiscard]] std::string_view root() const { return text.substr(0, path_begin); }
  [[nodiscard]] std::string_view path() const {
    return text.substr(path_begin, query_begin - path_begin);
  }
  // With its "?"; empty when there is none.
  [[nodiscard]] std::string_view query() const { return text.substr(query_begin); }
  // Path and query, as a request line holds them.
  [[nodiscard]] std::string_view target() const { return text.substr(path_begin); }

  bool operator==(const UrlView&) const = default;
};

enum class UrlError : std::uint8_t {
  kEmpty,
  kNoScheme,
  kNotHttp,
  kNoHost,
  kBadHost,
  kBadPort,
  kTooLong
};

// Longer input is refused, so that every offset fits in 32 bits once it is percent-encoded.
inline constexpr std::size_t kMaxUrlInputBytes = std::size_t{256} << 20;

// Completes the sentence "This is no URL to fetch: ...".
[[nodiscard]] std::string_view describe(UrlError error);

// Parses an absolute URL. The result points into `input` when that is in canonical form already,
// and otherwise into `scratch`, which is overwritten. Thread-safe.
[[nodiscard]] std::optional<UrlView> parse_url(std::string_view input, std::string& scratch,
                                               UrlError* error = nullptr);

// The same for a link on the page `base`, which must not point into `scratch`.
[[nodiscard]] std::optional<UrlView> resolve_url(std::string_view link, const UrlView& base,
                                                 std::string& scratch, UrlError* error = nullptr);

}  // namespace bloomfront
