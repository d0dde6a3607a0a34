#pragma once

#include <cstdint>
#include <optional>

#include "config/settings.h"
#include "filter/bloom/growth.h"

namespace bloomfront {

struct Workload {
  std::uint64_t urls = 0;      // Distinct, over the whole crawl.
  std::uint64_t expiring = 0;  // How many of those match an expiry rule; at most all.
  std::uint64_t url_length = 80;
};

// What a workload costs under given settings. Sizes and drops are for all shards together.
struct Plan {
  Workload workload;
  FilterOptions filter;
  ExpiryOptions expiry;
  KeyRules url;
  std::uint32_t shards = 1;

  ChainStats chain;  // Of one shard.
  ExpiringStats expiring;
  Bytes filter_bytes;
  Bytes peak_bytes;
  double false_drops = 0;

  Bytes limit;                            // filter.max-memory, which is for each shard.
  std::optional<std::uint64_t> stops_at;  // Set if the limit stops the crawl, near this many URLs.
  std::uint64_t shards_needed = 1;        // To stay under the limit; 0 if no number would.

  Bytes state_disk;  // Journal, expiry log and snapshots.
  Bytes queue_disk;  // If every URL were queued at once.
  Bytes log_disk;    // crawl.jsonl, once every URL is fetched.

  Bytes string_set;       // std::unordered_set<std::string>.
  Bytes fingerprint_set;  // A flat hash table of 128-bit fingerprints.
};

[[nodiscard]] Plan make_plan(const Settings& settings, const Workload& workload);

// The settings that the user left open.
struct OpenChoices {
  bool error_rate = false;
  bool expiring_filter = false;
};

// The plan that needs least memory: one stage that holds every URL. If that passes `budget`, which
// is for each shard, it takes the cuckoo filter and then the lowest error rate up to 1% that fits,
// as far as they are open. Otherwise it throws std::invalid_argument, which says what would fit.
[[nodiscard]] Plan best_plan(Settings settings, const Workload& workload,
                             std::optional<Bytes> budget, OpenChoices open = {});

}  // namespace bloomfront
