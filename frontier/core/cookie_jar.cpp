#include "frontier/core/cookie_jar.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "frontier/core/origin.h"

namespace bloomfront {
namespace {

constexpr std::size_t kMaxCookieHosts = 4096;
// Servers refuse a request header much above 8 kB.
constexpr std::size_t kMaxCookieBytesPerHost = 6000;

std::string trimmed(absl::string_view text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace

void CookieJar::store(std::string_view origin, std::string_view set_cookie) {
  if (std::any_of(set_cookie.begin(), set_cookie.end(), absl::ascii_iscntrl)) return;
  const std::vector<std::string> parts = absl::StrSplit(std::string(set_cookie), ';');
  const std::size_t equals = parts[0].find('=');
  if (equals == std::string::npos) return;
  Cookie cookie{trimmed(parts[0].substr(0, equals)), trimmed(parts[0].substr(equals + 1)), false};
  bool expired = false;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string attribute = absl::AsciiStrToLower(trimmed(parts[i]));
    cookie.secure_only |= attribute == "secure";
    expired |= attribute == "max-age=0" || attribute.starts_with("max-age=-");
  }

  const std::string key(host_of(origin));
  if (by_host_.size() >= kMaxCookieHosts && !by_host_.contains(key))
    by_host_.erase(by_host_.begin());
  std::vector<Cookie>& cookies = by_host_[key];
  std::erase_if(cookies, [&](const Cookie& old) { return old.name == cookie.name; });
  if (!expired) cookies.push_back(std::move(cookie));
  while (join(cookies, true).size() > kMaxCookieBytesPerHost) cookies.erase(cookies.begin());
}

std::string CookieJar::join(const std::vector<Cookie>& cookies, bool secure) {
  std::string header;
  for (const Cookie& cookie : cookies) {
    if (cookie.secure_only && !secure) continue;
    header += (header.empty() ? "Cookie: " : "; ") + cookie.name + '=' + cookie.value;
  }
  return header;
}

std::string CookieJar::header(std::string_view origin) const {
  if (by_host_.empty()) return {};
  const auto found = by_host_.find(std::string(host_of(origin)));
  return found == by_host_.end() ? std::string() : join(found->second, origin.starts_with("https"));
}

}  // namespace bloomfront
