#include "config/declarations.h"

#include <algorithm>
#include <limits>

#include "config/configuration.h"
#include "config/setting_checks.h"
#include "config/setting_types.h"
#include "config/values.h"

// A member pointer cannot name a field of a nested struct.
#define FIELD(path) (+[](Settings & settings) -> auto& { return settings.path; })

namespace bloomfront {
namespace {

using namespace std::chrono_literals;
using Kind = Setting::Kind;
using Declarations = std::vector<Setting>;

constexpr Bytes kTerabyte{1'000'000'000'000};
constexpr std::chrono::weeks kWeek{1};
constexpr std::uint64_t kMaxConnections = 1000;

SettingType<std::string> pattern_type() {
  return text_type("REGEX", Kind::kText, checked_pattern).or_unset();
}

void declare_gate(Declarations& all) {
  // The library's own defaults, so that a program that links only the filters behaves alike.
  const FilterOptions filter;
  all.push_back(declare("filter.capacity", FIELD(filter.capacity), std::to_string(filter.capacity),
                        count_type(1, kMaxCapacity),
                        "URLs in the first stage. The filter grows past this by itself; a good "
                        "guess saves memory and time."));
  all.push_back(declare("filter.error-rate", FIELD(filter.error_rate),
                        spell_number(filter.error_rate), number_type(kMinErrorRate, kMaxErrorRate),
                        "The most that the chance of wrongly dropping a new URL may be, at any "
                        "size. 0.001 and 0.1% are the same."));
  all.push_back(declare("filter.growth", FIELD(filter.growth), spell_number(filter.growth),
                        number_type(kMinGrowth, kMaxGrowth),
                        "Each new stage multiplies the total capacity by this."));
  all.push_back(declare("filter.tightening", FIELD(filter.tightening),
                        spell_number(filter.tightening),
                        number_type(kMinTightening, kMaxTightening),
                        "Each stage's share of the error rate is this times the last one's."));
  all.push_back(declare("filter.max-stages", FIELD(filter.max_stages),
                        std::to_string(filter.max_stages), count_type(1, kMaxStages),
                        "Past this many stages, the full ones are folded into one."));
  all.push_back(
      declare("filter.layout", FIELD(filter.layout), "blocked", choice_type({"blocked", "classic"}),
              "The blocked layout is several times as fast; the classic one is about 5% smaller."));
  all.push_back(
      declare("filter.max-memory", FIELD(filter.max_memory), "auto",
              size_type({1000}, {1000 * kTerabyte.count}).or_unset("auto"),
              "Where the filter would pass this size, the crawl stops and can be resumed. With "
              "auto it is half of what the machine or the control group allows."));
  all.push_back(declare("filter.seed", FIELD(filter.seed), "random",
                        count_type(0, std::numeric_limits<std::uint64_t>::max()).or_unset("random"),
                        "Seeds the hash. A fixed seed makes the same wrong drops each time; a "
                        "random one keeps sites from crafting collisions."));

  all.push_back(declare("expiry.rule", FIELD(expiry.rules), "none", rule_type().or_unset(),
                        "URLs that match the pattern count as new again after the duration, as in "
                        "1h /news/. The first rule that matches anywhere in the URL wins."));
  all.push_back(declare("expiry.revisit", FIELD(expiry.revisit), "true", bool_type(),
                        "Fetch an expired URL at once, without waiting for a link to it."));
  all.push_back(declare("expiry.filter", FIELD(expiry.filter), "counting",
                        choice_type({"counting", "cuckoo"}),
                        "The filter that holds expiring URLs."));

  all.push_back(
      declare("url.sort-query", FIELD(url.sort_query), "false", bool_type(),
              "Take URLs that differ only in the order of their query parameters as one."));
  all.push_back(declare("url.drop-param", FIELD(url.drop_params), "none",
                        text_type("NAME", Kind::kText, checked_parameter).or_unset(),
                        "Ignore this query parameter when comparing URLs; utm_* names all that "
                        "start so. The URL is fetched as written."));
}

void declare_scope(Declarations& all) {
  all.push_back(declare("scope.span", FIELD(scope.span), "host",
                        choice_type({"prefix", "host", "domain", "any"}),
                        "How far from the seeds the crawl goes. A host takes in http, https and "
                        "www., but no other port."));
  all.push_back(
      declare("scope.include", FIELD(scope.include), "none", pattern_type(),
              "Follow only links that match one of these RE2 patterns, anywhere in the URL."));
  all.push_back(declare("scope.exclude", FIELD(scope.exclude), "none", pattern_type(),
                        "Follow no link that matches this RE2 pattern, anywhere in the URL."));
  all.push_back(declare("scope.blocklist", FIELD(scope.blocklist), "none", path_type(),
                        "Fetch nothing that this list of hosts and URLs holds."));
  all.push_back(declare("scope.max-depth", FIELD(scope.max_depth), "none",
                        count_type(0, 1'000'000).or_unset(),
                        "The most links between a seed and a page. A seed has depth 0."));
  all.push_back(declare(
      "scope.max-pages", FIELD(scope.max_pages), "none", count_type(1, kMaxCapacity).or_unset(),
      "Stop once this many URLs were handed out, failures included, over all runs."));
  all.push_back(declare("scope.max-pages-per-host", FIELD(scope.max_pages_per_host), "1000000",
                        count_type(1, kMaxCapacity).or_unset(), "The same limit for each host."));
  all.push_back(declare("scope.max-url-length", FIELD(scope.max_url_length), "8192",
                        limit_type(16, 1'000'000), "Follow no link of more bytes than this."));
  all.push_back(declare("scope.max-repeated-segments", FIELD(scope.max_repeated_segments), "8",
                        limit_type(1, 1'000'000),
                        "Follow no link whose path holds one segment more often than this."));
  all.push_back(declare("scope.sitemaps", FIELD(scope.sitemaps), "true", bool_type(),
                        "Read the sitemaps that robots.txt names."));
}

void declare_politeness(Declarations& all) {
  all.push_back(declare("politeness.delay", FIELD(politeness.delay), "1s", duration_type(0s, kWeek),
                        "The pause from the end of one fetch to the start of the next on the same "
                        "host, over all workers."));
  all.push_back(declare("politeness.host-connections", FIELD(politeness.host_connections), "1",
                        count_type(1, kMaxConnections),
                        "The most fetches from one host at a time."));
  all.push_back(declare("politeness.robots", FIELD(politeness.robots), "true", bool_type(),
                        "Obey robots.txt, and pages that ask for their links not to be followed."));
  all.push_back(declare(
      "politeness.group", FIELD(politeness.group), "host", choice_type({"host", "domain"}),
      "What shares one delay and one connection limit: a host, or a whole registrable domain."));
  all.push_back(declare("politeness.max-back-off", FIELD(politeness.max_back_off), "1h",
                        duration_type(1ms, kWeek),
                        "The longest wait after failures, whatever Retry-After asks."));
  all.push_back(declare(
      "politeness.park-after", FIELD(politeness.park_after), "10m", duration_type(1ms, 52 * kWeek),
      "A host that has failed for this long is left for the next run. Its URLs stay queued."));
}

void declare_fetching(Declarations& all) {
  all.push_back(
      declare("fetch.user-agent", FIELD(fetch.user_agent), "bloomfront/" + std::string(version()),
              text_type("TEXT", Kind::kProse, checked_text),
              "The User-Agent header. Its product name also chooses the rules in robots.txt."));
  all.push_back(declare("fetch.timeout", FIELD(fetch.timeout), "30s", duration_type(1ms, 24h),
                        "The longest that one fetch may take."));
  all.push_back(declare("fetch.max-size", FIELD(fetch.max_size), "64MB", size_type({1}, kTerabyte),
                        "A body is cut at this size, counted after decompression."));
  all.push_back(declare("fetch.retries", FIELD(fetch.retries), "3", count_type(0, 100),
                        "How many more times a failed fetch is tried."));
  all.push_back(declare("fetch.max-redirects", FIELD(fetch.max_redirects), "20", count_type(0, 100),
                        "The most redirects in one chain."));
  all.push_back(declare("fetch.allow-private", FIELD(fetch.allow_private), "false", bool_type(),
                        "Let links lead to loopback, private and link-local addresses."));
  all.push_back(declare(
      "fetch.proxy", FIELD(fetch.proxy), "none",
      text_type("URL", Kind::kText, checked_proxy, mask_credentials).or_unset(),
      "Fetch through this HTTP or SOCKS proxy. Proxies named in the environment are not used."));
  all.push_back(declare("fetch.ca-file", FIELD(fetch.ca_file), "none", path_type(),
                        "Trust these PEM certificates in place of the system's."));

  all.push_back(declare("output.warc", FIELD(output.warc), "true", bool_type(),
                        "Keep the pages, in DIR/warc."));
  all.push_back(declare("output.warc-size", FIELD(output.warc_size), "1GB",
                        size_type({1000}, kTerabyte), "Start a new WARC file after this size."));
  all.push_back(declare("output.links", FIELD(output.links), "false", bool_type(),
                        "Write the source and target of every link to DIR/links.tsv."));
}

void declare_network(Declarations& all) {
  all.push_back(declare(
      "server.key", FIELD(server.key), "none", path_type(),
      "The frontier's .key file, from bloomfront keygen. Needed to listen beyond loopback."));
  all.push_back(declare("server.allow", FIELD(server.allow), "none", path_type(),
                        "The .pub file of a worker or command that may connect."));
  all.push_back(declare("server.http", FIELD(server.http), "none",
                        text_type("HOST:PORT", Kind::kWord, checked_address).or_unset(),
                        "Serve the status page and /metrics here. A port alone is on 127.0.0.1."));
  all.push_back(declare("server.http-name", FIELD(server.http_names), "none",
                        text_type("NAME", Kind::kWord, checked_host_name).or_unset(),
                        "A host name by which the status page may be reached. Addresses, localhost "
                        "and the machine's own name always work."));

  all.push_back(declare(
      "cluster.nats", FIELD(cluster.nats), "none",
      text_type("URL", Kind::kText, checked_nats_url, mask_credentials).or_unset(),
      "The NATS server that carries links between shards, or several with commas between."));
  all.push_back(declare("cluster.shards", FIELD(cluster.shards), "none",
                        count_type(1, kMaxShards).or_unset(),
                        "How many frontiers share the crawl. Fixed for its whole life."));
  all.push_back(declare("cluster.shard", FIELD(cluster.shard), "none",
                        count_type(0, kMaxShards - 1).or_unset(),
                        "Which of them this is, from 0."));
  all.push_back(declare("cluster.name", FIELD(cluster.name), "crawl",
                        text_type("NAME", Kind::kWord, checked_crawl_name),
                        "Tells apart the crawls that share a NATS server."));
  all.push_back(declare("cluster.replicas", FIELD(cluster.replicas), "1", count_type(1, 5),
                        "How many NATS servers keep each batch of links."));
  all.push_back(declare("cluster.credentials", FIELD(cluster.credentials), "none", path_type(),
                        "A NATS .creds file."));
  all.push_back(declare("cluster.ca-file", FIELD(cluster.ca_file), "none", path_type(),
                        "The PEM certificates that verify the NATS server."));
  all.push_back(declare("cluster.cert-file", FIELD(cluster.cert_file), "none", path_type(),
                        "A client certificate for NATS, as PEM."));
  all.push_back(declare("cluster.key-file", FIELD(cluster.key_file), "none", path_type(),
                        "That certificate's private key."));
}

void declare_host(Declarations& all) {
  all.push_back(declare("host.delay", FIELD(hosts.back().delay), "inherit",
                        duration_type(0s, kWeek).or_unset("inherit"),
                        "Replaces politeness.delay for this host."));
  all.push_back(declare("host.connections", FIELD(hosts.back().connections), "inherit",
                        count_type(1, kMaxConnections).or_unset("inherit"),
                        "Replaces politeness.host-connections for this host."));
  all.push_back(declare(
      "host.header", FIELD(hosts.back().headers), "none",
      text_type("\"NAME: VALUE\"", Kind::kProse, checked_header, mask_header).or_unset(),
      "Send this header to this host alone. Its value is never logged, archived or shown."));
}

}  // namespace

const std::vector<Setting>& declared_settings() {
  static const Declarations kAll = [] {
    Declarations all;
    for (const auto add : {declare_gate, declare_scope, declare_politeness, declare_fetching,
                           declare_network, declare_host}) {
      add(all);
    }
    return all;
  }();
  return kAll;
}

const Setting* find_setting(std::string_view key) {
  const Declarations& all = declared_settings();
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const Setting& setting) { return setting.key == key; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace bloomfront
