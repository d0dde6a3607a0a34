#include "frontier/core/inspect.h"

#include <algorithm>

#include "filter/bloom/units.h"
#include "frontier/core/intake.h"

namespace bloomfront {
namespace {

constexpr std::size_t kHostsShown = 10;

std::string host_state(const CrawlState& crawl, OriginId id) {
  if (const HostHealth::Trouble* trouble = crawl.health.find(id);
      trouble && !trouble->cause.empty()) {
    if (trouble->refused) return "refused: " + trouble->cause;
    if (trouble->parked) return "parked: " + trouble->cause;
    const auto wait = std::chrono::ceil<std::chrono::seconds>(trouble->retry_at - crawl.now.steady);
    return "backing off for " + format_duration(std::max<Millis>(wait, {})) + ": " + trouble->cause;
  }
  if (crawl.host_limit_reached(crawl.queues[id])) return "at scope.max-pages-per-host";
  return crawl.awaiting_robots.contains(id) ? "reading robots.txt" : "active";
}

void add_busiest_hosts(const CrawlState& crawl, wire::Status& status) {
  using Load = std::pair<std::uint64_t, OriginId>;
  std::vector<Load> busiest;  // A heap with the least on top.
  for (OriginId id = 0; id < crawl.queues.origin_count(); ++id) {
    const Load load{crawl.queues[id].untaken() + crawl.queues[id].taken.size(), id};
    if (load.first == 0 || (busiest.size() == kHostsShown && load.first <= busiest[0].first))
      continue;
    if (busiest.size() == kHostsShown) {
      std::pop_heap(busiest.begin(), busiest.end(), std::greater<>());
      busiest.pop_back();
    }
    busiest.push_back(load);
    std::push_heap(busiest.begin(), busiest.end(), std::greater<>());
  }
  std::sort(busiest.begin(), busiest.end(), std::greater<>());
  for (const auto& [queued, id] : busiest) {
    wire::Status::Host& host = *status.add_busiest_hosts();
    host.set_origin(std::string(crawl.queues[id].name));
    host.set_queued(queued);
    host.set_finished(crawl.queues[id].pages);
    host.set_delay_ms(std::max(crawl.politeness.delay(id), crawl.crawl_delay(id)).count());
    host.set_state(host_state(crawl, id));
  }
}

}  // namespace

void add_by_name(const Counts& more, Counts& sum) {
  for (const wire::Count& count : more) {
    const auto same = std::find_if(
        sum.begin(), sum.end(), [&](const wire::Count& old) { return old.name() == count.name(); });
    same == sum.end() ? sum.Add()->CopyFrom(count) : same->set_count(same->count() + count.count());
  }
}

wire::Status describe_crawl(const CrawlState& crawl, bool detailed) {
  wire::Status status;
  crawl.tally.describe(status);
  status.set_end_reason(crawl.progress.end_reason);
  status.set_in_flight(crawl.workers.pages_in_flight());
  status.set_queued(crawl.queues.untaken() + crawl.queues.taken() - status.in_flight());
  status.set_scheduled(crawl.schedule.scheduled());
  status.set_hosts(crawl.queues.origin_count());
  status.set_parked_hosts(crawl.health.parked());
  status.set_uptime_ms(
      std::chrono::duration_cast<Millis>(crawl.now.steady - crawl.started).count());

  const GateStats gate = crawl.gate.stats();
  status.set_filter_bytes(gate.bytes.count);
  status.set_error_rate(gate.error_rate);
  status.set_target_error_rate(crawl.settings.filter.error_rate);
  for (const StageStats& stats : gate.chain.stages) {
    wire::Status::Stage& stage = *status.add_stages();
    stage.set_capacity(stats.capacity);
    stage.set_count(stats.keys);
    stage.set_bytes(stats.bytes.count);
    stage.set_error_rate(stats.error_rate);
  }
  for (const auto& session : crawl.workers.sessions()) {
    wire::Status::Worker& worker = *status.add_workers();
    worker.set_name(session->name);
    worker.set_in_flight(session->leases.size());
    worker.set_reported(session->reported);
  }
  for (const wire::Status::Failure& failure : crawl.recent_failures) {
    *status.add_recent_failures() = failure;
  }
  if (crawl.cluster) {
    status.set_shards(crawl.cluster->shards());
    status.set_in_transit(crawl.cluster->outbox().waiting());
  }
  if (detailed) add_busiest_hosts(crawl, status);
  return status;
}

wire::Checked::Verdict check_url(CrawlState& crawl, std::string_view text) {
  wire::Checked::Verdict verdict;
  std::string url_scratch;
  UrlError error{};
  const std::optional<UrlView> written = parse_url(text, url_scratch, &error);
  if (!written) {
    verdict.set_url(std::string(text));
    verdict.set_invalid(std::string(describe(error)));
    return verdict;
  }
  std::string bare_scratch;
  std::string key_scratch;
  const UrlView url = without_userinfo(*written, bare_scratch);
  const std::string_view key = dedup_key(url, crawl.settings.url, key_scratch);
  const Fingerprint fingerprint = crawl.gate.fingerprint(key);
  verdict.set_url(std::string(url.text));
  verdict.set_key(std::string(key));
  verdict.set_expires(crawl.gate.lifetime(key).has_value());
  verdict.set_probably_seen(crawl.gate.may_contain(fingerprint, verdict.expires()));
  if (const auto due = verdict.expires() ? crawl.schedule.due(fingerprint) : std::nullopt) {
    verdict.set_due_ms(due->time_since_epoch().count());
  }

  // A blocklist's label is the more useful answer, so it is asked first, as for a seed.
  auto refusal = crawl.scope.refuses(url, {.seed = true});
  if (!refusal) refusal = crawl.scope.refuses(url, {});
  const std::optional<OriginId> origin = crawl.queues.find(url.root());
  if (refusal) {
    verdict.set_stopped_by(crawl.scope.explain(*refusal, url));
  } else if (origin && crawl.settings.politeness.robots) {
    verdict.set_stopped_by(crawl.robots.forbids(*origin, url.target()).value_or(""));
  }
  return verdict;
}

std::optional<std::string> host_named(std::string_view text) {
  const std::string url =
      (text.find("://") == std::string_view::npos ? "http://" : "") + std::string(text);
  std::string scratch;
  const std::optional<UrlView> parsed = parse_url(url, scratch);
  return parsed ? std::optional<std::string>(parsed->host()) : std::nullopt;
}

void add_status(const wire::Status& shard, wire::Status& sum) {
  using S = wire::Status;
  using Total = std::pair<std::uint64_t (S::*)() const, void (S::*)(std::uint64_t)>;
  for (const auto& [get, set] :
       std::initializer_list<Total>{{&S::fetched, &S::set_fetched},
                                    {&S::failed, &S::set_failed},
                                    {&S::skipped, &S::set_skipped},
                                    {&S::discovered, &S::set_discovered},
                                    {&S::admitted, &S::set_admitted},
                                    {&S::retries, &S::set_retries},
                                    {&S::body_bytes, &S::set_body_bytes},
                                    {&S::queued, &S::set_queued},
                                    {&S::in_flight, &S::set_in_flight},
                                    {&S::scheduled, &S::set_scheduled},
                                    {&S::hosts, &S::set_hosts},
                                    {&S::parked_hosts, &S::set_parked_hosts},
                                    {&S::filter_bytes, &S::set_filter_bytes},
                                    {&S::in_transit, &S::set_in_transit}}) {
    (sum.*set)((sum.*get)() + (shard.*get)());
  }
  add_by_name(shard.refused(), *sum.mutable_refused());
  add_by_name(shard.blocked(), *sum.mutable_blocked());
  add_by_name(shard.statuses(), *sum.mutable_statuses());
  sum.set_error_rate(std::max(sum.error_rate(), shard.error_rate()));
  sum.mutable_stages()->MergeFrom(shard.stages());
  sum.mutable_workers()->MergeFrom(shard.workers());
  sum.mutable_recent_failures()->MergeFrom(shard.recent_failures());

  auto& hosts = *sum.mutable_busiest_hosts();
  hosts.MergeFrom(shard.busiest_hosts());
  std::sort(hosts.begin(), hosts.end(),
            [](const auto& a, const auto& b) { return a.queued() > b.queued(); });
  while (static_cast<std::size_t>(hosts.size()) > kHostsShown) hosts.RemoveLast();
}

}  // namespace bloomfront
