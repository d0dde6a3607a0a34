#include "frontier/core/frontier.h"

#include <algorithm>
#include <utility>

#include "frontier/core/inspect.h"

namespace bloomfront {

Frontier::Frontier(const Settings& settings, RunOptions options, Storage& storage, Journal& journal,
                   Now now)
    : crawl_(settings, std::move(options), storage, journal, now) {}

void Frontier::receive(const ShardMessage& message, Now now) {
  crawl_.now = now;
  crawl_.cluster->receive(message, now.steady,
                          [&](std::string_view batch) { intake_.add_forwarded(batch); });
}

Intake::Result Frontier::add_seeds(std::string_view urls, LaneId priority, Now now) {
  crawl_.now = now;
  return intake_.add_seeds(urls, priority);
}

void Frontier::worker_died(std::string_view name, bool crashed, Now now) {
  crawl_.now = now;
  const auto& sessions = crawl_.workers.sessions();
  for (std::size_t i = sessions.size(); i-- > 0;) {
    if (sessions[i]->name == name) close(*sessions[i], crashed);
  }
}

void Frontier::close(Session& session, bool crashed) {
  const bool alone = session.leases.size() == 1;
  for (const Lease& lease : crawl_.workers.close(session))
    reports_.take_back(lease, crashed, alone);
}

void Frontier::stop(std::string_view reason, bool at_once) {
  if (stop_reason_.empty()) stop_reason_ = reason;
  stop_at_once_ |= at_once;
}

void Frontier::synced(std::uint64_t batch) {
  if (crawl_.cluster) crawl_.cluster->outbox().synced(batch);
}

bool Frontier::busy() const {
  const std::optional<WallTime> due = crawl_.schedule.next_due();
  return crawl_.failed_urls.retrying() || (due && *due <= crawl_.now.wall);
}

bool Frontier::leasing() const {
  return !paused_ && stop_reason_.empty() && (!crawl_.cluster || crawl_.cluster->joined());
}

Effects& Frontier::settle(Now now) {
  crawl_.now = now;
  crawl_.progress.end_reason.clear();
  effects_.replies = std::exchange(replies_, {});
  effects_.questions = std::exchange(questions_, {});
  effects_.shard_messages.clear();

  const auto& sessions = crawl_.workers.sessions();
  for (std::size_t i = sessions.size(); i-- > 0;) {
    if (now.steady - sessions[i]->heard >= kWorkerIsLost) close(*sessions[i], false);
  }
  if (stop_reason_.empty()) {
    crawl_.failed_urls.retry_some(
        [&](OriginId origin, const Entry& entry) { crawl_.enqueue(origin, 0, entry); });
    crawl_.schedule.advance(crawl_.gate, now.wall,
                            [&](std::string_view origin, const Entry& entry) {
                              ++crawl_.tally.admitted;
                              crawl_.enqueue(crawl_.origin_id(origin), kRevisitLane, entry);
                            });
  }
  if (leasing()) dispatcher_.dispatch();
  intake_.end_batch();
  crawl_.schedule.end_batch();  // What it files now may be due at once.
  decide_end();
  // After an interrupt or an error, workers elsewhere wait for the frontier to come back.
  const bool will_return =
      stop_reason_ == end_reason::kInterrupted || stop_reason_ == end_reason::kError;
  const auto dismissed = will_return ? Workers::Dismissed::kLocal : Workers::Dismissed::kAll;
  crawl_.workers.send_work(ended_ ? dismissed : Workers::Dismissed::kNone, effects_.replies);
  crawl_.end_batch();
  effects_.wants_sync = crawl_.cluster && !crawl_.cluster->outbox().all_durable();
  plan_waking();
  return effects_;
}

bool Frontier::out_of_work() const {
  if (seeding_ || paused_ || crawl_.workers.in_flight() > 0 || busy()) return false;
  if (!crawl_.page_limit_reached()) return !crawl_.options.keep_running && dispatcher_.idle();
  // Hosts that wait for their turn have nothing to use it on, but for retries.
  std::uint64_t retries = crawl_.queues.taken();
  for (const auto& [origin, trouble] : crawl_.health.troubled()) {
    if (trouble.parked) retries -= crawl_.queues[origin].taken.size();
  }
  return retries == 0;
}

std::string_view Frontier::natural_end_reason() const {
  if (crawl_.queues.untaken() + crawl_.queues.taken() == 0 && !crawl_.options.keep_running) {
    return end_reason::kFinished;
  }
  if (crawl_.page_limit_reached()) return end_reason::kPageLimit;
  return crawl_.health.parked() > 0 ? end_reason::kParked : end_reason::kHostPageLimit;
}

void Frontier::decide_end() {
  bool done = stop_reason_.empty() && out_of_work();
  if (crawl_.cluster) {
    crawl_.cluster->advance(done, crawl_.now.steady, effects_.shard_messages);
    done = crawl_.cluster->ended();
  }
  ended_ = done || (!stop_reason_.empty() && (stop_at_once_ || crawl_.workers.in_flight() == 0));
  if (ended_) crawl_.progress.end_reason = done ? natural_end_reason() : stop_reason_;
}

void Frontier::plan_waking() {
  Instant at = Instant::max();
  for (const auto& session : crawl_.workers.sessions()) {
    at = std::min(at, session->heard + kWorkerIsLost);
  }
  if (leasing()) at = std::min(at, dispatcher_.next_due().value_or(at));
  if (crawl_.cluster) at = std::min(at, crawl_.cluster->next_due());
  if (stop_reason_.empty()) {
    if (busy()) {
      at = crawl_.now.steady;
    } else if (const std::optional<WallTime> due = crawl_.schedule.next_due()) {
      // The wall clock may jump meanwhile, so it is read again now and then.
      at = std::min(at, crawl_.now.steady + std::min(*due - crawl_.now.wall, Millis(60'000)));
    }
  }
  effects_.wake_at = at == Instant::max() ? std::nullopt : std::optional(at);
}

wire::Status Frontier::status(bool detailed) const {
  wire::Status status = describe_crawl(crawl_, detailed);
  const char* const going = paused_ ? "paused" : "running";
  status.set_state(ended_ ? "stopped" : stop_reason_.empty() ? going : "stopping");
  return status;
}

}  // namespace bloomfront
