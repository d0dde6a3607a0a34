#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>

#include "frontier/core/queues.h"
#include "frontier/core/robots_rules.h"

namespace bloomfront {

// Each origin's robots.txt, stored as it came and kept parsed within a memory budget.
class RobotsCache {
 public:
  RobotsCache(std::string user_agent, Millis max_crawl_delay, Queues& queues, Storage& storage);

  // Whether robots.txt was read in the last day.
  [[nodiscard]] bool fresh(OriginId origin, WallTime now) const;
  void invalidate(OriginId origin);
  // An empty body allows everything. The result lasts until the next call.
  const RobotsRules& store(OriginId origin, std::string_view body, WallTime now);
  // Such as "robots.txt line 4: Disallow: /private".
  [[nodiscard]] std::optional<std::string> forbids(OriginId origin, std::string_view target);

  // Evicts only here, as a body cannot be read back before its batch commits.
  void end_batch();

 private:
  const RobotsRules& parse(OriginId origin, std::string_view body, OriginFacts facts);

  std::string user_agent_;
  Millis max_crawl_delay_;
  Queues& queues_;
  Storage& storage_;
  absl::flat_hash_map<OriginId, RobotsRules> parsed_;
  std::size_t parsed_bytes_ = 0;
  const RobotsRules allow_all_{};
};

}  // namespace bloomfront
