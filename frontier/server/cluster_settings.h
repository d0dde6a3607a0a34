#pragma once

#include <strings.h>

#include <sstream>
#include <string>
#include <vector>

#include "config/settings.h"

namespace bloomfront {

// Throws std::invalid_argument unless the cluster settings are complete, or all absent.
void check_cluster_settings(const Settings::Cluster& cluster);

// What all shards must agree on, in words, so that a refusal can show both sides.
[[nodiscard]] std::string cluster_terms(const Settings& settings);

// These two are inline for the NATS module, which links none of the program.
[[nodiscard]] inline std::vector<std::string> nats_urls(const Settings::Cluster& cluster) {
  std::vector<std::string> urls;
  std::istringstream list(cluster.nats);
  for (std::string url; std::getline(list >> std::ws, url, ',');) urls.push_back(url);
  return urls;
}

// Any sign of TLS holds for every server, since libnats has one switch and ignores schemes.
[[nodiscard]] inline bool uses_tls(const Settings::Cluster& cluster) {
  for (const std::string& url : nats_urls(cluster)) {
    if (::strncasecmp(url.c_str(), "tls:", 4) == 0) return true;
  }
  return !cluster.ca_file.empty() || !cluster.cert_file.empty();
}

}  // namespace bloomfront
