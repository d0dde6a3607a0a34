#include "worker/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "filter/bloom/units.h"
#include "frontier/protocol/throttled.h"
#include "worker/fetch/page.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;

constexpr auto kHelloPatience = 10s;
constexpr auto kGoodbyePatience = 3s;
constexpr auto kLinkCheck = 500ms;
// A report waits this long for company, unless three quarters of the leases are done: the frontier
// then works on those while the worker fetches the rest.
constexpr auto kReportLinger = 2ms;
// Reports of this size keep the frontier so long that they leave when only half are done.
constexpr std::size_t kHeavyReportBytes = std::size_t{24} << 10;
// Only a host this quick is held up much by a sync. A slower one waits for the report, so that a
// crash costs it no more fetches than it has connections.
constexpr std::uint32_t kQuickFetchMs = 10;
constexpr std::size_t kMostUnansweredRequests = 4;
constexpr std::size_t kMostUnacknowledgedBytes = std::size_t{32} << 20;

}  // namespace

WorkerSession::WorkerSession(Connection& connection, std::string name, std::uint32_t capacity,
                             Events events)
    : connection_(connection),
      name_(std::move(name)),
      capacity_(capacity),
      events_(std::move(events)) {
  say_hello(Clock::now());
}

void WorkerSession::advance(bool link_changed) {
  const auto now = Clock::now();
  // First, so that a worker that was frozen starts none of the stale leases in its queue.
  if (terms_ && now - terms_->confirmed > terms_->give_up) {
    connection_.reconnect();
    start_over(
        fmt::format("the frontier has not answered for {}", format_duration(terms_->give_up)), now);
  }
  if (link_changed || !terms_) watch_link(now);
  if (draining_ && (!terms_ || terms_->held.size() == terms_->pending.reports())) leave();

  wire::Reply reply;
  do {
    while (exchange_due(now)) send_exchange(now);
    while (!over_ && connection_.receive(reply)) take(reply, now);
  } while (exchange_due(now));
  if (leave_by_ && (!terms_ || now >= *leave_by_)) over_ = true;
}

WorkerSession::Clock::time_point WorkerSession::wake_at() const {
  if (!terms_) return Clock::now() + kLinkCheck;
  auto wake = std::min({last_sent_ + terms_->heartbeat, terms_->confirmed + terms_->give_up,
                        leave_by_.value_or(Clock::time_point::max())});
  if (terms_->pending.unsent() > 0 && may_send()) {
    wake = std::min(wake, oldest_unsent_ + kReportLinger);
  }
  return wake;
}

void WorkerSession::give_notice(const wire::Report& report) {
  if (!terms_ || !terms_->held.contains(report.lease())) return;
  if (is_throttled(report)) terms_->throttled_unsent.push_back(report.lease());
  if (report.status() / 100 != 2 || report.ms() >= kQuickFetchMs) return;
  terms_->fetched.insert(report.lease());
  terms_->fetched_unsent.push_back(report.lease());
}

void WorkerSession::report(wire::Report report) {
  if (!terms_ || !terms_->held.contains(report.lease())) return;
  if (terms_->pending.unsent() == 0) oldest_unsent_ = Clock::now();
  terms_->pending.add(std::move(report));
}

bool WorkerSession::congested() const {
  return terms_ && terms_->pending.bytes() > kMostUnacknowledgedBytes;
}

void WorkerSession::leave(std::string fatal_error) {
  draining_ = true;
  if (!leave_by_) leave_by_ = Clock::now() + kGoodbyePatience;
  if (!fatal_error.empty()) fatal_error_ = std::move(fatal_error);
}

void WorkerSession::say_hello(Clock::time_point now) {
  wire::Request request;
  request.mutable_hello()->set_name(name_);
  const bool up = connection_.state() == LinkState::kUp;
  hello_id_ = connection_.send(request) ? request.id() : 0;
  link_used_ = connection_.times_up() + (up ? 0 : 1);
  last_sent_ = now;
}

void WorkerSession::start_over(const std::string& why, Clock::time_point now) {
  notice_once(fmt::format("{}; dropping {} unfinished fetches and joining again", why,
                          terms_->held.size()));
  terms_.reset();
  events_.abandoned();
  say_hello(now);
}

void WorkerSession::watch_link(Clock::time_point now) {
  const LinkState link = connection_.state();
  // A tunnel to a frontier that is down cuts handshakes too.
  if (is_refusal(link) && !(ever_welcomed_ && link == LinkState::kHandshakeCut)) {
    throw std::runtime_error(connection_.explain(link));
  }
  const bool new_link = connection_.times_up() > link_used_;  // What the old one carried is lost.
  if (terms_) {
    if (!new_link) return;
    link_used_ = connection_.times_up();
    terms_->pending.resend_up_to(UINT64_MAX);
    terms_->goodbye_id = 0;
    last_sent_ = {};
    return;
  }
  const bool overdue = now - last_sent_ > (hello_id_ == 0 ? kLinkCheck : kHelloPatience);
  if (overdue || link == LinkState::kNothingListening) {
    notice_once(connection_.explain(link) + "; waiting for it");
  }
  if (overdue) connection_.reconnect();
  if (overdue || new_link) say_hello(now);
}

void WorkerSession::take(wire::Reply& reply, Clock::time_point now) {
  if (reply.has_error()) return take_error(reply.id(), reply.error(), now);
  if (reply.work().finished()) over_ = true;
  if (reply.has_work() && terms_ && reply.work().session() == terms_->session) {
    take_work(reply.id(), *reply.mutable_work());
  } else if (reply.has_welcome() && !terms_ && reply.id() == hello_id_) {
    const wire::Welcome& welcome = reply.welcome();
    terms_ = Terms{.session = welcome.session(),
                   .heartbeat = std::chrono::milliseconds(std::max(welcome.heartbeat_ms(), 1U)),
                   .give_up = std::chrono::milliseconds(welcome.give_up_ms()),
                   .confirmed = now};
    last_sent_ = {};
    ever_welcomed_ = true;
    notice_once("joined the frontier");
    events_.welcomed(welcome.settings());
  }
}

void WorkerSession::take_work(std::uint64_t id, wire::Work& work) {
  if (id != 0) {
    if (const auto answered = terms_->pending.acknowledge(id)) {
      terms_->confirmed = answered->time;
      for (const wire::Report& report : answered->reports) {
        terms_->held.erase(report.lease());
        terms_->fetched.erase(report.lease());
      }
    }
    if (id == terms_->goodbye_id) over_ = true;
  }
  if (over_ || work.number() <= terms_->last_work) return;
  terms_->last_work = work.number();
  for (wire::Lease& lease : *work.mutable_leases()) {
    if (!terms_->held.insert(lease.id()).second) continue;
    if (draining_) {
      report(returned(lease));
    } else {
      events_.leased(std::move(lease));
    }
  }
}

void WorkerSession::take_error(std::uint64_t id, const wire::Error& error, Clock::time_point now) {
  if (error.code() == wire::Error::UNKNOWN_SESSION) {
    if (terms_ && id > hello_id_) start_over("the frontier no longer knows this worker", now);
  } else if (error.code() != wire::Error::UNAVAILABLE) {
    throw std::runtime_error("the frontier refused this worker: " + error.message());
  } else if (terms_) {
    terms_->pending.resend_up_to(id);
    terms_->frontier_busy = true;
    terms_->goodbye_id = 0;
  } else if (id == hello_id_) {
    hello_id_ = 0;
  }
}

bool WorkerSession::may_send() const {
  return !terms_->frontier_busy && terms_->goodbye_id == 0 && !terms_->pending.window_full() &&
         terms_->pending.unanswered_requests() < kMostUnansweredRequests;
}

bool WorkerSession::exchange_due(Clock::time_point now) const {
  if (!terms_ || over_) return false;
  if (now >= last_sent_ + terms_->heartbeat) return true;
  if (!may_send()) return false;
  if (leave_by_ || (draining_ && terms_->told_capacity != 0)) return true;
  if (!terms_->throttled_unsent.empty()) return true;
  // Notices go by the same three quarters. They need no timer, as their reports soon follow.
  const std::size_t fetched = terms_->fetched_unsent.size();
  const std::size_t unfetched = terms_->held.size() - terms_->fetched.size();
  if (fetched > 0 && fetched >= 3 * unfetched) return true;
  const std::size_t unsent = terms_->pending.unsent();
  const std::size_t quarters = terms_->pending.unsent_bytes() >= kHeavyReportBytes ? 2 : 3;
  return unsent > 0 && (4 * unsent >= quarters * terms_->held.size() || congested() ||
                        now >= oldest_unsent_ + kReportLinger);
}

void WorkerSession::send_exchange(Clock::time_point now) {
  wire::Request request;
  wire::Exchange& exchange = *request.mutable_exchange();
  terms_->told_capacity = draining_ ? 0 : capacity_;
  terms_->frontier_busy = false;
  exchange.set_session(terms_->session);
  exchange.set_capacity(terms_->told_capacity);
  exchange.set_last_work(terms_->last_work);
  exchange.mutable_holding()->Add(terms_->held.begin(), terms_->held.end());
  exchange.mutable_fetched()->Add(terms_->fetched_unsent.begin(), terms_->fetched_unsent.end());
  exchange.mutable_throttled()->Add(terms_->throttled_unsent.begin(),
                                    terms_->throttled_unsent.end());
  terms_->fetched_unsent.clear();
  terms_->throttled_unsent.clear();
  terms_->pending.fill(exchange);
  if (leave_by_ && terms_->pending.unsent() == 0) {
    exchange.set_leaving(true);
    exchange.set_fatal_error(fatal_error_);
  }
  // If the queue is full, this counts as lost on the way.
  (void)connection_.send(request);
  if (exchange.leaving() && terms_->goodbye_id == 0) terms_->goodbye_id = request.id();
  terms_->pending.sent(request, now);
  last_sent_ = now;
}

void WorkerSession::notice_once(const std::string& text) {
  if (std::exchange(last_notice_, text) != text) events_.noticed(text);
}

}  // namespace bloomfront
