#include "frontier/server/cluster_settings.h"

#include <fmt/format.h>

#include <algorithm>

namespace bloomfront {
namespace {

constexpr int kClusterProtocolVersion = 1;

}  // namespace

void check_cluster_settings(const Settings::Cluster& cluster) {
  if (cluster.nats.empty() && !cluster.shards && !cluster.shard) return;
  if (cluster.nats.empty() || !cluster.shards || !cluster.shard) {
    throw std::invalid_argument(
        "a shard needs all of cluster.nats, cluster.shards and cluster.shard");
  }
  if (*cluster.shard >= *cluster.shards) {
    throw std::invalid_argument(
        fmt::format("cluster.shard is {}, but {} shards are numbered 0 to {}", *cluster.shard,
                    *cluster.shards, *cluster.shards - 1));
  }
}

std::string cluster_terms(const Settings& settings) {
  std::vector<std::string> dropped = settings.url.drop_params;
  std::sort(dropped.begin(), dropped.end());
  const bool by_domain = settings.politeness.group == Settings::Politeness::Group::kDomain;
  return fmt::format(
      "cluster.shards {}, politeness.group {}, url.sort-query {}, url.drop-param [{}], protocol {}",
      settings.cluster.shards.value(), by_domain ? "domain" : "host", settings.url.sort_query,
      fmt::join(dropped, " "), kClusterProtocolVersion);
}

}  // namespace bloomfront
