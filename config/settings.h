#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "filter/bloom/options.h"
#include "filter/bloom/units.h"
#include "filter/seen/options.h"
#include "filter/url/dedup_key.h"

namespace bloomfront {

inline constexpr std::uint32_t kMaxShards = 1024;

// The value of every setting, one field a key. Defaults and ranges are declared with the keys.
struct Settings {
  using Duration = std::chrono::milliseconds;

  FilterOptions filter;
  ExpiryOptions expiry;
  KeyRules url;

  struct Scope {
    enum class Span : std::uint8_t { kPrefix, kHost, kDomain, kAny };
    Span span{};
    std::vector<std::string> include;  // RE2 patterns, matched anywhere in the URL.
    std::vector<std::string> exclude;
    std::vector<std::string> blocklist;  // Paths.
    std::optional<std::uint32_t> max_depth;
    std::optional<std::uint64_t> max_pages;
    std::optional<std::uint64_t> max_pages_per_host;
    std::uint32_t max_url_length{};
    std::uint32_t max_repeated_segments{};
    bool sitemaps{};
  } scope;

  struct Politeness {
    enum class Group : std::uint8_t { kHost, kDomain };
    Duration delay{};
    std::uint32_t host_connections{};
    bool robots{};
    Group group{};
    Duration max_back_off{};  // Caps Retry-After and back-offs.
    Duration park_after{};
  } politeness;

  // One [host NAME] section.
  struct Host {
    std::string name;  // A canonical host, with ":port" if one was written.
    std::optional<Duration> delay;
    std::optional<std::uint32_t> connections;
    std::vector<std::string> headers;  // "Name: value".
  };
  std::vector<Host> hosts;

  struct Fetch {
    std::string user_agent;
    Duration timeout{};
    Bytes max_size;
    std::uint32_t retries{};
    std::uint32_t max_redirects{};
    bool allow_private{};
    std::string proxy;
    std::string ca_file;
  } fetch;

  struct Output {
    bool warc{};
    Bytes warc_size;
    bool links{};
  } output;

  struct Server {
    std::string key;
    std::vector<std::string> allow;
    std::string http;
    std::vector<std::string> http_names;
  } server;

  struct Cluster {
    std::string nats;
    std::optional<std::uint32_t> shards;
    std::optional<std::uint32_t> shard;
    std::string name;
    std::uint32_t replicas{};
    std::string credentials;  // Paths.
    std::string ca_file;
    std::string cert_file;
    std::string key_file;
  } cluster;
};

}  // namespace bloomfront
