#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "config/settings.h"
#include "frontier/core/cookie_jar.h"
#include "frontier/core/storage.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// The headers that go to one host and nowhere else: those of its section in the settings, the
// credentials in its seed, and its cookies.
class Secrets {
 public:
  Secrets(const std::vector<Settings::Host>& hosts, Storage& storage);

  // `userinfo` is "user:password", percent-encoded.
  void store_credentials(std::string_view origin, std::string_view userinfo);
  [[nodiscard]] bool holds_credentials() const { return !headers_.empty(); }
  CookieJar& cookies() { return cookies_; }

  void add_headers(std::string_view origin, wire::Lease& lease) const;

 private:
  Storage& storage_;
  // By host, by host and port, or by origin.
  absl::flat_hash_map<std::string, std::vector<std::string>> headers_;
  CookieJar cookies_;
};

}  // namespace bloomfront
