#include "frontier/core/politeness.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "filter/bloom/fingerprint.h"
#include "filter/url/host.h"

namespace bloomfront {
namespace {

// Further than upcoming() is asked to look.
constexpr std::size_t kGroupsAhead = 4 * kPrefetchBurst;
constexpr std::uint8_t kVisitTurns = 8;

template <typename Narrow>
Narrow saturate(std::uint64_t value) {
  return static_cast<Narrow>(std::min<std::uint64_t>(value, std::numeric_limits<Narrow>::max()));
}

}  // namespace

std::string_view group_name(std::string_view host, Settings::Politeness::Group group) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return group == Settings::Politeness::Group::kDomain ? registrable_domain(host) : host;
}

Politeness::Politeness(const Settings::Politeness& settings,
                       const std::vector<Settings::Host>& hosts)
    : settings_(settings) {
  // Where several sections meet in one group, the politest wins.
  absl::flat_hash_map<GroupId, Settings::Host> merged;
  for (const Settings::Host& host : hosts) {
    Settings::Host& all = merged[find_or_add_group(host_of("//" + host.name))];
    all.delay = std::max(all.delay, host.delay);
    if (host.connections) {
      all.connections = std::min(*host.connections, all.connections.value_or(*host.connections));
    }
  }
  for (const auto& [id, host] : merged) {
    if (host.delay) groups_[id].delay_ms = saturate<std::uint32_t>(host.delay->count());
    if (host.connections) groups_[id].connections = saturate<std::uint16_t>(*host.connections);
  }
}

Politeness::NameHash Politeness::name_hash(std::string_view host) const {
  return NameHash{fingerprint_of(group_name(host, settings_.group), 0).low};
}

Politeness::GroupId Politeness::find_or_add_group(std::string_view host) {
  const NameHash name = name_hash(host);
  if (const auto found = group_ids_.find(name); found != group_ids_.end()) return *found;
  groups_.push_back({.name = name,
                     .delay_ms = saturate<std::uint32_t>(settings_.delay.count()),
                     .connections = saturate<std::uint16_t>(settings_.host_connections)});
  return *group_ids_.insert(static_cast<GroupId>(groups_.size() - 1)).first;
}

void Politeness::add_origin(std::string_view name) {
  seats_.push_back({find_or_add_group(host_of(name))});
}

void Politeness::reserve(OriginId origins) {
  seats_.reserve(origins);
  groups_.reserve(origins);
  group_ids_.reserve(origins);
}

void Politeness::line_up(GroupId id, bool urgent) {
  Group& group = groups_[id];
  if (urgent) group.turns_left = kVisitTurns;
  if (!group.may_start()) return;
  // An urgent group may stand in line twice. Each turn is checked, so the second does no harm.
  if (urgent) {
    ahead_.push_front(id);
  } else if (!group.in_line) {
    join_line(id);
  }
  group.in_line = true;
}

void Politeness::join_line(GroupId id) {
  (groups_[id].turns_left > 0 ? ahead_ : line_).push_back(id);
}

void Politeness::renew_visit(OriginId origin) {
  groups_[seats_[origin].group].turns_left = kVisitTurns;
}

void Politeness::wake(OriginId origin, bool urgent) {
  Seat& seat = seats_[origin];
  if (seat.awake && !urgent) return;
  if (std::exchange(seat.asleep, false)) --asleep_;
  Group& group = groups_[seat.group];
  if (!std::exchange(seat.awake, true)) {
    ++awake_;
    seat.next = kNoOrigin;
    (group.first == kNoOrigin ? group.first : seats_[group.last].next) = origin;
    group.last = origin;
  }
  line_up(seat.group, urgent);
}

void Politeness::sleep_until(OriginId origin, Instant time) {
  Seat& seat = seats_[origin];
  if (seat.awake) return;
  if (!std::exchange(seat.asleep, true)) ++asleep_;
  origin_timers_.emplace(time, origin);
}

OriginId Politeness::next_turn(Instant now) {
  for (; !origin_timers_.empty() && origin_timers_.top().first <= now; origin_timers_.pop()) {
    const OriginId origin = origin_timers_.top().second;
    if (seats_[origin].asleep) wake(origin);
  }
  for (; !group_timers_.empty() && group_timers_.top().first <= now; group_timers_.pop()) {
    join_line(group_timers_.top().second);
  }
  while (!ahead_.empty() || !line_.empty()) {
    std::deque<GroupId>& line = ahead_.empty() ? line_ : ahead_;
    const GroupId id = line.front();
    line.pop_front();
    if (&line == &line_ && line.size() > kGroupsAhead) prefetch(&groups_[line[kGroupsAhead]]);
    Group& group = groups_[id];
    if (!group.in_line) continue;
    if (!group.may_start()) {
      group.in_line = false;
    } else if (&line == &ahead_ && group.turns_left == 0) {
      line_.push_back(id);  // Its visit ended while it stood there.
    } else if (group.due > now) {
      group_timers_.emplace(group.due, id);
    } else {
      const OriginId origin = group.first;
      group.first = seats_[origin].next;
      seats_[origin].awake = false;
      --awake_;
      group.turns_left = (group.turns_left == 0 ? kVisitTurns : group.turns_left) - 1;
      group.in_line = false;
      line_up(id, false);
      return origin;
    }
  }
  return kNoOrigin;
}

void Politeness::started(OriginId origin, Millis crawl_delay, Instant now) {
  Group& group = groups_[seats_[origin].group];
  ++group.in_flight;
  // With several connections, starts are a delay apart too.
  hold_until(origin, now + std::max(delay(origin), crawl_delay));
}

void Politeness::ended(OriginId origin, Millis crawl_delay, Instant now) {
  const GroupId id = seats_[origin].group;
  --groups_[id].in_flight;
  hold_until(origin, now + std::max(delay(origin), crawl_delay));
  line_up(id, false);
}

void Politeness::hold_until(OriginId origin, Instant time) {
  Instant& due = groups_[seats_[origin].group].due;
  due = std::max(due, time);
}

std::optional<Instant> Politeness::next_due() const {
  if (!ahead_.empty() || !line_.empty()) return Instant();
  std::optional<Instant> due;
  for (const Timers* timers : {&group_timers_, &origin_timers_}) {
    if (!timers->empty()) due = std::min(due.value_or(Instant::max()), timers->top().first);
  }
  return due;
}

bool Politeness::has_origin_in_group_of(std::string_view host) const {
  const auto found = group_ids_.find(name_hash(host));
  return found != group_ids_.end() &&
         std::any_of(seats_.begin(), seats_.end(),
                     [&](const Seat& seat) { return seat.group == *found; });
}

void Politeness::set_delay(std::string_view host, Millis delay) {
  const GroupId id = find_or_add_group(host);
  Group& group = groups_[id];
  // The wait that is under way changes by as much, so a shorter delay takes effect at once.
  group.due += delay - Millis(group.delay_ms);
  group.delay_ms = saturate<std::uint32_t>(delay.count());
  line_up(id, true);
}

}  // namespace bloomfront
