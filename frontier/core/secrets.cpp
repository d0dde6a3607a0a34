#include "frontier/core/secrets.h"

#include <absl/strings/escaping.h>

#include "filter/bloom/fingerprint.h"
#include "filter/url/percent.h"
#include "frontier/core/origin.h"

namespace bloomfront {

Secrets::Secrets(const std::vector<Settings::Host>& hosts, Storage& storage) : storage_(storage) {
  for (const Settings::Host& host : hosts) {
    for (const std::string& header : host.headers) headers_[host.name].push_back(header);
  }
  storage_.scan(Table::kCredentials, [&](std::string_view, std::string_view record) {
    Decoder in(record);
    const std::string origin(in.text());
    headers_[origin] = {std::string(in.text())};
    return true;
  });
}

void Secrets::store_credentials(std::string_view origin, std::string_view userinfo) {
  std::string plain = percent_decode(userinfo);
  if (userinfo.find(':') == std::string_view::npos) plain += ':';
  const std::string header = "Authorization: Basic " + absl::Base64Escape(plain);
  headers_[std::string(origin)] = {header};
  std::string record;
  Encoder(record).text(origin).text(header);
  const Fingerprint name = fingerprint_of(origin, 0);
  storage_.put(Key(Table::kCredentials, {name.low, name.high}), record);
}

void Secrets::add_headers(std::string_view origin, wire::Lease& lease) const {
  if (std::string cookie = cookies_.header(origin); !cookie.empty()) {
    lease.add_secret_headers(std::move(cookie));
  }
  if (headers_.empty()) return;
  for (const std::string& name :
       {std::string(host_of(origin)), address_of(origin), std::string(origin)}) {
    const auto found = headers_.find(name);
    if (found == headers_.end()) continue;
    for (const std::string& header : found->second) lease.add_secret_headers(header);
  }
}

}  // namespace bloomfront
