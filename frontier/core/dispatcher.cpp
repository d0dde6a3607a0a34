#include "frontier/core/dispatcher.h"

#include <algorithm>
#include <array>

#include "frontier/core/look_ahead.h"

namespace bloomfront {
namespace {

constexpr std::size_t kEntriesPerDispatch = 2048;
// An origin with this many URLs waiting for a retry is given no new ones.
constexpr std::size_t kMaxWaitingRetries = 256;
// One turn in this many goes to the backlog while revisits wait.
constexpr std::uint64_t kBacklogShare = 4;

}  // namespace

void Dispatcher::dispatch() {
  make_room_for_suspects();
  for (budget_ = kEntriesPerDispatch; budget_ > 0; budget_ -= budget_ > 0 ? 1 : 0) {
    Session* const session = crawl_.workers.next_with_room(reserved_);
    if (session == nullptr) return;
    if (crawl_.politeness.line_moves_next()) prepare_visits();
    const OriginId origin = crawl_.politeness.next_turn(crawl_.now.steady);
    if (origin == kNoOrigin) return;
    serve(origin, *session);
  }
}

void Dispatcher::prepare_visits() {
  const auto upcoming = [&](std::size_t place) { return crawl_.politeness.upcoming(place); };
  if (line_steps_ % kPrefetchBurst == 0) {
    std::array<OriginId, 2 * kPrefetchBurst> soon{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < soon.size(); ++i) {
      if (const OriginId id = upcoming(i); id != kNoOrigin) soon[count++] = id;
    }
    crawl_.queues.load_fronts(std::span(soon).first(count));
  }
  look_ahead<Touches::kFront>(crawl_, line_steps_++, upcoming);
}

std::optional<Instant> Dispatcher::next_due() const {
  const auto& sessions = crawl_.workers.sessions();
  const bool room = std::any_of(sessions.begin(), sessions.end(), [&](const auto& session) {
    return session->has_room() && session.get() != reserved_;
  });
  return room ? crawl_.politeness.next_due() : std::nullopt;
}

void Dispatcher::make_room_for_suspects() {
  reserved_ = nullptr;
  if (suspects_.empty()) return;
  for (const auto& session : crawl_.workers.sessions()) {
    if (session->capacity == 0) continue;
    if (reserved_ == nullptr || session->leases.size() < reserved_->leases.size()) {
      reserved_ = session.get();
    }
  }
  if (reserved_ == nullptr || !reserved_->leases.empty()) return;
  reserved_ = nullptr;
  // The first takes the idle worker, and the others come back here.
  for (; !suspects_.empty(); suspects_.pop_back()) crawl_.wake(suspects_.back(), true);
}

void Dispatcher::serve(OriginId id, Session& session) {
  if (send_errand(id, session) || crawl_.awaiting_robots.contains(id)) return;
  const HostHealth::Trouble* const trouble = crawl_.health.find(id);
  if (trouble != nullptr && trouble->parked && !crawl_.options.keep_running) return;
  if (trouble != nullptr && trouble->retry_at > crawl_.now.steady) {
    if (crawl_.has_work(crawl_.queues[id])) crawl_.politeness.sleep_until(id, trouble->retry_at);
    return;
  }

  // What is not fetched costs the host nothing, so it does not use up the turn.
  for (; budget_ > 0; --budget_) {
    const std::optional<Choice> choice = choose(id);
    if (!choice) return;
    const bool obey_robots = crawl_.settings.politeness.robots;
    if (const auto ending = out_of_scope(id, choice->entry)) {
      drop(id, *choice, *ending);
    } else if (trouble != nullptr && trouble->refused) {
      drop(id, *choice, {Outcome::kFailed, 0, trouble->cause});
    } else if (obey_robots && !crawl_.robots.fresh(id, crawl_.now.wall)) {
      crawl_.awaiting_robots.insert(id);
      crawl_.errands[id].push_back({id, std::string(crawl_.queues[id].name) + "/robots.txt"});
      send_errand(id, session);
      return;
    } else if (const auto rule =
                   obey_robots ? crawl_.robots.forbids(id, choice->entry.target) : std::nullopt) {
      drop(id, *choice, {.outcome = Outcome::kSkipped, .reason = *rule});
    } else {
      return send_page(id, *choice, session);
    }
  }
  crawl_.wake(id);
}

bool Dispatcher::send_errand(OriginId id, Session& session) {
  const auto found = crawl_.errands.empty() ? crawl_.errands.end() : crawl_.errands.find(id);
  if (found == crawl_.errands.end()) return false;
  auto errand = std::make_unique<RobotsErrand>(std::move(found->second.back()));
  found->second.pop_back();
  if (found->second.empty()) crawl_.errands.erase(found);
  message_.Clear();
  message_.set_url(errand->url);
  message_.set_kind(wire::Lease::ROBOTS);
  Session& chosen = crawl_.workers.prefer(crawl_.politeness.last_worker(id), session, reserved_);
  send(id, {.errand = std::move(errand)}, chosen);
  return true;
}

std::optional<Dispatcher::Choice> Dispatcher::choose(OriginId id) {
  const Origin& origin = crawl_.queues[id];
  const auto leased = [](const Taken& taken) { return taken.leased; };
  // Crawl-delay allows one request at a time, whatever the connection limit.
  if (crawl_.crawl_delay(id) > Millis(0) &&
      std::any_of(origin.taken.begin(), origin.taken.end(), leased)) {
    return std::nullopt;
  }

  std::size_t waiting = 0;
  Instant first_due = Instant::max();
  for (const Taken& taken : origin.taken) {
    if (taken.leased) continue;
    if (taken.due <= crawl_.now.steady) {
      return Choice{&crawl_.queues.taken(id, taken.ticket), 0, Entry::decode(taken.entry)};
    }
    ++waiting;
    first_due = std::min(first_due, taken.due);
  }

  const LaneId lane = choose_lane(origin);
  if (origin.size_of(lane) > 0 && waiting < kMaxWaitingRetries && !crawl_.page_limit_reached()) {
    const Entry entry = crawl_.queues.front(id, lane);
    // Under a depth limit a level waits for the one before, so timing does not decide depth.
    const auto shallower = [&](const Taken& taken) {
      return Entry::decode(taken.entry).depth < entry.depth;
    };
    if (!crawl_.settings.scope.max_depth ||
        std::none_of(origin.taken.begin(), origin.taken.end(), shallower)) {
      return Choice{nullptr, lane, entry};
    }
  }
  if (waiting > 0) crawl_.politeness.sleep_until(id, first_due);
  return std::nullopt;
}

LaneId Dispatcher::choose_lane(const Origin& origin) const {
  if (crawl_.host_limit_reached(origin)) return kRevisitLane;
  if (!origin.urgent) return 0;
  const bool backlogs_turn = origin.turns % kBacklogShare == kBacklogShare - 1 &&
                             origin.untaken() > origin.size_of(kRevisitLane);
  for (const auto& [id, lane] : *origin.urgent) {
    if (lane.size() > 0 && !(id == kRevisitLane && backlogs_turn)) return id;
  }
  return 0;
}

// The entry was in scope when it was queued, but perhaps under other settings or another list.
std::optional<Ending> Dispatcher::out_of_scope(OriginId id, const Entry& entry) {
  if (!crawl_.identity.narrowed && !crawl_.cluster && crawl_.options.blocklists.empty()) {
    return std::nullopt;
  }
  url_.assign(crawl_.queues[id].name).append(entry.target);
  const UrlView url = parse_url(url_, scratch_).value();
  const auto verdict = crawl_.scope.refuses(url, entry);
  if (!verdict) return std::nullopt;
  if (verdict->refusal == Refusal::kBlocked) crawl_.tally.count_blocked(verdict->label);
  reason_ = crawl_.scope.explain(*verdict, url);
  return Ending{.outcome = Outcome::kSkipped, .reason = reason_, .in_scope = false};
}

void Dispatcher::drop(OriginId id, const Choice& choice, const Ending& ending) {
  const Taken& taken =
      choice.retry != nullptr ? *choice.retry : crawl_.queues.take(id, choice.lane);
  crawl_.finish(id, taken.ticket, Entry::decode(taken.entry), ending);
}

void Dispatcher::send_page(OriginId id, const Choice& choice, Session& next) {
  Session* session = &crawl_.workers.prefer(crawl_.politeness.last_worker(id), next, reserved_);
  if (choice.retry != nullptr && choice.retry->crashes > 0) {
    session = crawl_.workers.find_idle();
    if (session == nullptr) {
      if (std::find(suspects_.begin(), suspects_.end(), id) == suspects_.end())
        suspects_.push_back(id);
      if (reserved_ == nullptr) make_room_for_suspects();
      return;
    }
    session->solitary = true;
  }
  // The entry points into its lane, so it is read before it is taken.
  const Entry& entry = choice.entry;
  message_.Clear();
  message_.mutable_url()->append(crawl_.queues[id].name).append(entry.target);
  message_.set_kind(entry.sitemap ? wire::Lease::SITEMAP : wire::Lease::PAGE);
  message_.set_seed(entry.seed);
  if (!entry.etag.empty()) message_.mutable_if_none_match()->assign(entry.etag);
  if (!entry.last_modified.empty())
    message_.mutable_if_modified_since()->assign(entry.last_modified);
  Taken& taken = choice.retry != nullptr ? *choice.retry : crawl_.queues.take(id, choice.lane);
  taken.leased = true;
  if (const Origin& origin = crawl_.queues[id]; origin.has_priority_entries()) {
    crawl_.politeness.renew_visit(id);
  } else if (origin.pages == 0) {
    crawl_.politeness.end_visit(id);  // So that all seeds are reached early.
  }
  send(id, {.ticket = taken.ticket}, *session);
}

void Dispatcher::send(OriginId id, Lease lease, Session& session) {
  const std::string_view origin = crawl_.queues[id].name;
  if (crawl_.settings.fetch.allow_private) {
    message_.set_reach(wire::Lease::ANY);
  } else if (crawl_.scope.spelt_out(origin)) {
    message_.set_reach(wire::Lease::PRIVATE);
  }
  crawl_.secrets.add_headers(origin, message_);
  lease.origin = id;
  lease.start = crawl_.now.steady;
  crawl_.workers.grant(session, std::move(lease), message_);
  crawl_.politeness.last_worker(id) = static_cast<std::uint32_t>(session.id);
  crawl_.politeness.started(id, crawl_.crawl_delay(id), crawl_.now.steady);
  crawl_.wake(id);
}

}  // namespace bloomfront
