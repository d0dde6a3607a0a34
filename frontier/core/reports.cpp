#include "frontier/core/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontier/core/lines.h"
#include "frontier/core/look_ahead.h"

namespace bloomfront {
namespace {

// A worker may also be killed by chance, so one death alone proves nothing.
constexpr std::uint8_t kCrashesToGiveUp = 4;
constexpr std::uint32_t kMaxSitemapNesting = 5;
constexpr Millis kMaxUrlBackOff{60'000};

// A validator goes back out in a header, so it must be one line of plain text.
std::string_view validator(const std::string& value) {
  return printable(value, 256) == value ? std::string_view(value) : std::string_view();
}

std::string dead_end(const wire::Report& report) {
  if (report.status() / 100 != 2) return fmt::format("it answered HTTP {}", report.status());
  if (report.content() == wire::Report::NOFOLLOW) {
    return "it asks robots not to follow its links (nofollow)";
  }
  if (!report.links().empty() || !report.sitemaps().empty()) return {};
  if (report.content() != wire::Report::OTHER) {
    return "it has no links, and those that scripts would make are not seen";
  }
  return fmt::format("it is not HTML but {}",
                     report.type().empty() ? "of no stated type" : printable(report.type(), 64));
}

}  // namespace

Ending answered(const wire::Report& report) {
  return {Outcome::kFetched, report.status(), report.reason(), report.type(), {},
          report.bytes(),    report.ms()};
}

bool is_redirect(const wire::Report& report) {
  return report.status() / 100 == 3 && report.status() != 304 && !report.location().empty();
}

void Reports::take_all(Session& session,
                       const google::protobuf::RepeatedPtrField<wire::Report>& reports) {
  released_.clear();
  for (const wire::Report& report : reports) {
    if (std::optional<Lease> lease = crawl_.workers.release(session, report.lease())) {
      released_.emplace_back(std::move(*lease), &report);
    }
  }
  session.reported += released_.size();
  for (std::size_t at = 0; at < released_.size(); ++at) {
    look_ahead<Touches::kTaken>(crawl_, at, [&](std::size_t steps) {
      return at + steps < released_.size() ? released_[at + steps].first.origin : kNoOrigin;
    });
    take(released_[at].first, *released_[at].second);
  }
  // Most of these are in the middle of a visit.
  std::vector<OriginId> origins;
  origins.reserve(released_.size());
  for (const auto& [lease, report] : released_) origins.push_back(lease.origin);
  crawl_.queues.load_fronts(origins);
}

void Reports::take_notices(Session& session, const wire::Exchange& exchange) {
  for (const std::uint64_t id : exchange.throttled()) {
    Lease* const lease = session.leases.find(id);
    if (lease == nullptr || lease->notice != Lease::Notice::kNone) continue;
    crawl_.politeness.hold(lease->origin);
    lease->notice = Lease::Notice::kThrottled;
  }
  for (const std::uint64_t id : exchange.fetched()) {
    Lease* const lease = session.leases.find(id);
    // After robots.txt, the host's next turn depends on what it says.
    if (lease == nullptr || lease->notice != Lease::Notice::kNone || lease->errand) continue;
    end_turn(*lease);
    lease->notice = Lease::Notice::kFetched;
  }
}

void Reports::take(const Lease& lease, const wire::Report& report) {
  if (report.outcome() == wire::Report::RETURNED) return take_back(lease, false, false);
  if (report.outcome() == wire::Report::ANSWERED) note_answer(lease.origin);
  if (report.outcome() == wire::Report::ANSWERED && is_redirect(report)) {
    for (const std::string& cookie : report.set_cookies()) {
      crawl_.secrets.cookies().store(crawl_.queues[lease.origin].name, cookie);
    }
  }
  lease.errand ? take_robots(lease, report) : take_page(lease, report);
  end_turn(lease);
}

void Reports::take_back(const Lease& lease, bool crashed, bool alone) {
  if (lease.errand) {
    // A crash on robots.txt must end somewhere too, so it counts against the origin.
    wire::Report report;
    report.set_outcome(wire::Report::BROKEN);
    report.set_reason("its worker died");
    crashed&& alone ? take_robots(lease, report)
                    : crawl_.errands[lease.origin].push_back(*lease.errand);
    return end_turn(lease);
  }
  Taken& taken = crawl_.queues.taken(lease.origin, lease.ticket);
  taken.leased = false;
  if (crashed && (alone || taken.crashes == 0)) {
    ++taken.crashes;
    crawl_.queues.note_attempts(lease.origin, taken);
  }
  if (taken.crashes >= kCrashesToGiveUp) {
    crawl_.finish(lease.origin, lease.ticket, Entry::decode(taken.entry),
                  {Outcome::kFailed, 0, "each worker that fetched it died"});
  }
  end_turn(lease);
}

void Reports::end_turn(const Lease& lease) {
  if (lease.notice == Lease::Notice::kThrottled) crawl_.politeness.release(lease.origin);
  if (lease.notice != Lease::Notice::kFetched) {
    crawl_.politeness.ended(lease.origin, crawl_.crawl_delay(lease.origin), crawl_.now.steady);
  }
  crawl_.wake(lease.origin);
}

void Reports::note_answer(OriginId origin) {
  findings_.any_answer = true;
  OriginFacts facts = crawl_.queues[origin].facts;
  if (!std::exchange(facts.answered, true)) crawl_.queues.set_facts(origin, facts);
}

void Reports::host_failed(OriginId origin, const Lease& lease, const wire::Report& report,
                          std::string_view context) {
  const bool has_status = report.outcome() == wire::Report::ANSWERED;
  const bool our_fault = report.outcome() == wire::Report::NO_NETWORK && findings_.any_answer;
  const Instant until = crawl_.health.failed(
      origin,
      {.cause = std::string(context) +
                (has_status ? fmt::format("HTTP {}", report.status()) : report.reason()),
       .lease_start = lease.start,
       .patient = crawl_.queues[origin].facts.answered || our_fault,
       .throttled = is_throttled(report),
       .retry_after = Millis(std::min<std::uint64_t>(report.retry_after_ms(), INT64_MAX))},
      crawl_.now.steady);
  if (!is_throttled(report)) return;
  crawl_.politeness.hold_until(lease.origin, until);
  OriginFacts facts = crawl_.queues[lease.origin].facts;
  facts.not_before = std::max(facts.not_before, crawl_.now.to_wall(until));
  crawl_.queues.set_facts(lease.origin, facts);
}

bool Reports::retry(const Lease& lease, Taken& taken, bool back_off_url) {
  // When page after page fails, robots.txt shows whether the origin is down, at no cost in retries.
  if (back_off_url && crawl_.health.page_failed(lease.origin))
    crawl_.robots.invalidate(lease.origin);
  if (taken.failures >= crawl_.settings.fetch.retries) return false;
  ++taken.failures;
  ++crawl_.tally.retries;
  crawl_.queues.note_attempts(lease.origin, taken);
  if (back_off_url) taken.due = crawl_.now.steady + back_off(taken.failures, kMaxUrlBackOff);
  return true;
}

void Reports::take_page(const Lease& lease, const wire::Report& report) {
  Taken& taken = crawl_.queues.taken(lease.origin, lease.ticket);
  taken.leased = false;
  const Entry entry = Entry::decode(taken.entry);
  switch (report.outcome()) {
    case wire::Report::ANSWERED:
      if (is_throttled(report)) {
        host_failed(lease.origin, lease, report, {});
      } else if (!is_passing_error(report.status())) {
        crawl_.health.recovered(lease.origin, lease.start);
      }
      if (is_passing_error(report.status()) && retry(lease, taken, !is_throttled(report))) return;
      return take_answer(lease, entry, report);
    case wire::Report::UNREACHABLE:
    case wire::Report::NO_SUCH_HOST:
    case wire::Report::NO_NETWORK:
      return host_failed(lease.origin, lease, report, {});  // Not the URL's fault.
    case wire::Report::REFUSED:
      break;
    default:
      if (retry(lease, taken, true)) return;
  }
  crawl_.finish(lease.origin, lease.ticket, entry,
                {.outcome = Outcome::kFailed, .reason = report.reason(), .ms = report.ms()});
}

void Reports::take_answer(const Lease& lease, const Entry& entry, const wire::Report& report) {
  if (is_redirect(report) || !report.links().empty() || !report.sitemaps().empty()) {
    url_.assign(crawl_.queues[lease.origin].name).append(entry.target);
  }
  if (is_redirect(report)) return take_redirect(lease, entry, report);
  if (crawl_.tally.fetched == 0) findings_.dead_end = dead_end(report);
  Entry ended = entry;
  if (report.status() / 100 == 2) {
    take_links(entry, report);
    if (entry.expiring) {
      ended.etag = validator(report.etag());
      ended.last_modified = validator(report.last_modified());
    }
  }
  crawl_.finish(lease.origin, lease.ticket, ended, answered(report));
}

void Reports::take_links(const Entry& entry, const wire::Report& report) {
  if (!report.links().empty()) {
    intake_.add_links(report.links(), 0, {.parent = url_, .depth = entry.depth + 1});
  }
  if (report.sitemaps().empty()) return;
  if (entry.nesting >= kMaxSitemapNesting) {
    for_each_line(report.sitemaps(),
                  [&](auto) { crawl_.tally.count_refusal(Refusal::kSitemapNesting); });
    return;
  }
  intake_.add_links(
      report.sitemaps(), 0,
      {.parent = url_, .depth = entry.depth, .sitemap = true, .nesting = entry.nesting + 1});
}

}  // namespace bloomfront
