#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// Cookies that redirects have set, in memory and bounded. A cookie returns only to the very host
// that set it, whatever its Domain and Path say.
class CookieJar {
 public:
  void store(std::string_view origin, std::string_view set_cookie);
  // "Cookie: a=1; b=2", or nothing.
  [[nodiscard]] std::string header(std::string_view origin) const;

 private:
  struct Cookie {
    std::string name;
    std::string value;
    bool secure_only;
  };
  static std::string join(const std::vector<Cookie>& cookies, bool secure);

  absl::flat_hash_map<std::string, std::vector<Cookie>> by_host_;
};

}  // namespace bloomfront
