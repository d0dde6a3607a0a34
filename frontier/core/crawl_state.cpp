#include "frontier/core/crawl_state.h"

#include <algorithm>

namespace bloomfront {
namespace {

constexpr std::size_t kRecentFailures = 20;

CrawlState::Progress next_run(Storage& storage) {
  CrawlState::Progress progress;
  if (std::string record; storage.get(meta_key(Meta::kProgress), record)) {
    Decoder in(record);
    progress.run = in.number();
    progress.end_reason = in.text();
    progress.tally.decode(in);
  }
  ++progress.run;
  return progress;
}

FilterOptions with_seed(FilterOptions options, std::uint64_t seed) {
  options.seed = seed;
  return options;
}

// A power cut may take back the run number, so the time goes in too.
std::uint64_t first_session_id(std::uint64_t run, WallTime start, std::uint64_t directory) {
  std::string bytes;
  Encoder(bytes).number(run).time(start);
  return fingerprint_of(bytes, directory).low >> 1;
}

}  // namespace

CrawlState::CrawlState(const Settings& crawl_settings, RunOptions run_options,
                       Storage& crawl_storage, Journal& journal, Now start)
    : settings(crawl_settings),
      options(std::move(run_options)),
      storage(crawl_storage),
      now(start),
      started(start.steady),
      identity(adopt_settings(settings, options.from_now, options.fresh_identity, storage)),
      progress(next_run(storage)),
      queues(storage, options.queue_limits),
      politeness(settings.politeness, settings.hosts),
      health(settings.politeness, settings.fetch.retries),
      robots(settings.fetch.user_agent, settings.politeness.max_back_off, queues, storage),
      scope(settings.scope, options.blocklists, identity.seed, storage),
      secrets(settings.hosts, storage),
      schedule(settings.expiry, settings.url, options.keep_running, storage, now.wall),
      gate(with_seed(settings.filter, identity.seed), settings.expiry,
           {journal, &schedule, options.snapshot, options.rebuild_progress}),
      failed_urls(storage, options.retry_failed),
      workers(first_session_id(progress.run, now.wall, identity.id), progress.run) {
  if (settings.cluster.shards) cluster.emplace(settings, progress.run, storage);
  politeness.reserve(queues.origin_count());
  for (OriginId id = 0; id < queues.origin_count(); ++id) {
    const Origin& origin = queues[id];
    politeness.add_origin(origin.name);
    // The last run may have ended a fetch a moment ago.
    const Millis back_off =
        std::min(origin.facts.not_before - now.wall, settings.politeness.max_back_off);
    politeness.hold_until(id,
                          now.steady + std::max({politeness.delay(id), crawl_delay(id), back_off}));
    wake(id);
  }
}

OriginId CrawlState::origin_id(std::string_view name) {
  const OriginId id = queues.find_or_add(name);
  if (id == politeness.origin_count()) politeness.add_origin(name);
  return id;
}

void CrawlState::enqueue(OriginId origin, LaneId lane, const Entry& entry) {
  queues.push(origin, lane, entry);
  wake(origin, lane > 0 && lane <= kMaxPriority);
}

void CrawlState::wake(OriginId origin, bool urgent) {
  const HostHealth::Trouble* const trouble = health.find(origin);
  const bool parked = trouble != nullptr && trouble->parked && !options.keep_running;
  if ((!parked && has_work(queues[origin])) || (!errands.empty() && errands.contains(origin))) {
    politeness.wake(origin, urgent);
  }
}

bool CrawlState::page_limit_reached() const {
  return settings.scope.max_pages &&
         tally.fetched + tally.failed + queues.taken() >= *settings.scope.max_pages;
}

bool CrawlState::host_limit_reached(const Origin& origin) const {
  return settings.scope.max_pages_per_host &&
         origin.pages + origin.taken.size() >= *settings.scope.max_pages_per_host;
}

bool CrawlState::has_work(const Origin& origin) const {
  const bool fresh =
      host_limit_reached(origin) ? origin.size_of(kRevisitLane) > 0 : origin.untaken() > 0;
  return (fresh && !page_limit_reached()) ||
         std::any_of(origin.taken.begin(), origin.taken.end(),
                     [](const Taken& taken) { return !taken.leased; });
}

Millis CrawlState::crawl_delay(OriginId origin) const {
  return Millis(settings.politeness.robots ? queues[origin].facts.crawl_delay_ms : 0);
}

void CrawlState::finish(OriginId origin, Ticket ticket, const Entry& entry, const Ending& ending) {
  const std::string_view name = queues[origin].name;
  encode_record(storage.records(), name, entry, ending, now.wall);
  if (ending.outcome == Outcome::kFetched) {
    ++tally.fetched;
    ++tally.statuses.at(ending.status < 600 ? ending.status / 100 : 0);
    tally.body_bytes += ending.bytes;
  } else {
    ++(ending.outcome == Outcome::kFailed ? tally.failed : tally.skipped);
  }

  if (ending.outcome == Outcome::kSkipped && first_skip.empty()) {
    first_skip = std::string(name).append(entry.target) + ": " + printable(ending.reason);
  }
  if (ending.outcome == Outcome::kFailed || ending.status >= 400) {
    if (recent_failures.size() == kRecentFailures) recent_failures.pop_back();
    wire::Status::Failure& failure = recent_failures.emplace_front();
    failure.set_url(std::string(name).append(entry.target));
    failure.set_reason(ending.reason.empty() ? "HTTP " + std::to_string(ending.status)
                                             : printable(ending.reason));
    failure.set_time_ms(now.wall.time_since_epoch().count());
  }
  if (entry.expiring) {
    const bool gone = ending.status == 404 || ending.status == 410;
    if (gone && first_gone.empty()) first_gone = std::string(name).append(entry.target);
    schedule.start_lifetime(gate, name, entry, !gone && ending.in_scope, now.wall);
  } else if (ending.outcome == Outcome::kFailed || is_passing_error(ending.status)) {
    failed_urls.add(origin, entry);
  }
  queues.finish(origin, ticket, ending.outcome != Outcome::kSkipped && !entry.revisit);
}

void CrawlState::end_batch() {
  failed_urls.end_batch();
  scope.end_batch();
  queues.end_batch();
  robots.end_batch();
  if (cluster) cluster->outbox().end_batch();

  std::string record;
  Encoder out(record);
  tally.encode(out.number(progress.run).text(progress.end_reason));
  if (record == stored_progress_) return;
  storage.put(meta_key(Meta::kProgress), record);
  stored_progress_ = std::move(record);
}

}  // namespace bloomfront
