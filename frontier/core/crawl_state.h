#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "filter/seen/gate.h"
#include "frontier/core/cluster.h"
#include "frontier/core/crawl_record.h"
#include "frontier/core/failed_urls.h"
#include "frontier/core/host_health.h"
#include "frontier/core/politeness.h"
#include "frontier/core/queues.h"
#include "frontier/core/robots_cache.h"
#include "frontier/core/schedule.h"
#include "frontier/core/scope.h"
#include "frontier/core/secrets.h"
#include "frontier/core/stored_settings.h"
#include "frontier/core/tally.h"
#include "frontier/core/workers.h"

namespace bloomfront {

// What one run is given beside its settings.
struct RunOptions {
  bool keep_running = false;
  bool from_now = false;
  bool retry_failed = false;
  bool accept_credentials = true;    // False when anyone who can reach the port gets leases.
  bool forward_credentials = false;  // To other shards: only when NATS is reached by TLS.
  CrawlIdentity fresh_identity;      // Random. Used if the directory is new.
  std::vector<Blocklist> blocklists;
  std::string ca_certificates;
  std::filesystem::path snapshot;
  RebuildProgress rebuild_progress;
  Queues::Limits queue_limits;
};

// The parts of a frontier, and the moves that must touch several of them together.
struct CrawlState {
  // What Table::kMeta holds of the crawl's progress.
  struct Progress {
    std::uint64_t run = 0;
    Tally tally;
    std::string end_reason;  // Of the last run; empty if it was killed.
  };

  CrawlState(const Settings& crawl_settings, RunOptions run_options, Storage& crawl_storage,
             Journal& journal, Now start);

  OriginId origin_id(std::string_view name);
  // For an entry that has passed the gate, now or before.
  void enqueue(OriginId origin, LaneId lane, const Entry& entry);
  // Records how a taken entry ended and lets it go. `entry` may point into it.
  void finish(OriginId origin, Ticket ticket, const Entry& entry, const Ending& ending);
  // Gives the origin a turn if it has anything that may go out.
  void wake(OriginId origin, bool urgent = false);

  [[nodiscard]] bool page_limit_reached() const;
  [[nodiscard]] bool host_limit_reached(const Origin& origin) const;
  [[nodiscard]] bool has_work(const Origin& origin) const;
  [[nodiscard]] Millis crawl_delay(OriginId origin) const;

  void end_batch();

  const Settings settings;
  RunOptions options;
  Storage& storage;
  Now now;
  const Instant started;
  const CrawlIdentity identity;
  Progress progress;
  Tally& tally = progress.tally;
  const std::uint64_t fetched_before = tally.fetched;  // In earlier runs.

  Queues queues;
  Politeness politeness;
  HostHealth health;
  RobotsCache robots;
  Scope scope;
  Secrets secrets;
  Schedule schedule;
  Gate gate;
  FailedUrls failed_urls;
  Workers workers;
  std::optional<Cluster> cluster;

  // Origins whose robots.txt is being fetched, and the requests for it by where they go next.
  absl::flat_hash_set<OriginId> awaiting_robots;
  absl::flat_hash_map<OriginId, std::vector<RobotsErrand>> errands;
  std::deque<wire::Status::Failure> recent_failures;
  std::string first_skip;  // Of this run: "URL: rule".
  std::string first_gone;  // Of this run: an expiring URL that answered 404 or 410.

 private:
  std::string stored_progress_;
};

}  // namespace bloomfront
