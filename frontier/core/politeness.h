#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <queue>
#include <vector>

#include "config/settings.h"
#include "frontier/core/now.h"
#include "frontier/core/origin.h"
#include "frontier/core/prefetch.h"

namespace bloomfront {

// The name of the group whose delay and connection limit a host shares.
[[nodiscard]] std::string_view group_name(std::string_view host, Settings::Politeness::Group group);

// Decides whose turn it is. Origins belong to groups, a host or a domain each, and a group has one
// delay and one connection limit. Due groups take turns, and so do the origins within a group, so
// none starves another. A group that has had its turn gets a few more as soon as each is due, while
// its worker still has the connection: that is a visit.
class Politeness {
 public:
  Politeness(const Settings::Politeness& settings, const std::vector<Settings::Host>& hosts);
  Politeness(const Politeness&) = delete;
  Politeness& operator=(const Politeness&) = delete;

  // Origins are added in the order of their ids.
  void add_origin(std::string_view name);
  void reserve(OriginId origins);
  [[nodiscard]] OriginId origin_count() const { return static_cast<OriginId>(seats_.size()); }

  // The origin has something to send. An urgent one goes ahead of other groups that are due.
  void wake(OriginId origin, bool urgent = false);
  // It will have at `time`, unless it is woken sooner.
  void sleep_until(OriginId origin, Instant time);

  // An origin that may start a fetch now, or kNoOrigin. It has no further turn until it is woken
  // again.
  [[nodiscard]] OriginId next_turn(Instant now);
  // `crawl_delay` is what the origin's robots.txt asks for.
  void started(OriginId origin, Millis crawl_delay, Instant now);
  void ended(OriginId origin, Millis crawl_delay, Instant now);
  void hold_until(OriginId origin, Instant time);
  // For a fetch under way. No other starts until it is released, just before it has ended().
  void hold(OriginId origin) { ++groups_[seats_[origin].group].holds; }
  void release(OriginId origin) { --groups_[seats_[origin].group].holds; }
  // Its group keeps going ahead of the line for a whole visit more, or no longer.
  void renew_visit(OriginId origin);
  void end_visit(OriginId origin) { groups_[seats_[origin].group].turns_left = 0; }

  // For prefetching: whether the next turn goes to the front of the line, and a guess at the origin
  // that stands at a place in it.
  [[nodiscard]] bool line_moves_next() const { return ahead_.empty() && !line_.empty(); }
  [[nodiscard]] OriginId upcoming(std::size_t place) const {
    return place < line_.size() ? groups_[line_[place]].first : kNoOrigin;
  }
  void prefetch_seat(OriginId origin) const { prefetch(&seats_[origin]); }
  void prefetch_group(OriginId origin) const { prefetch(&group_of(origin)); }

  // When next_turn() may next give something, without any other event.
  [[nodiscard]] std::optional<Instant> next_due() const;
  // No origin waits for a turn or sleeps.
  [[nodiscard]] bool idle() const { return awake_ == 0 && asleep_ == 0; }

  [[nodiscard]] Millis delay(OriginId origin) const { return Millis(group_of(origin).delay_ms); }
  // Lasts for this run, and covers origins that come later.
  void set_delay(std::string_view host, Millis delay);
  [[nodiscard]] bool has_origin_in_group_of(std::string_view host) const;
  // The worker that had the group last, which still has its connection.
  [[nodiscard]] std::uint32_t& last_worker(OriginId origin) {
    return groups_[seats_[origin].group].last_worker;
  }

 private:
  using GroupId = std::uint32_t;

  // A collision only makes two hosts share one allowance.
  enum class NameHash : std::uint64_t {};
  struct Group {
    NameHash name{};
    Instant due{};
    OriginId first = kNoOrigin;  // Its awake origins, linked through Seat::next.
    OriginId last = kNoOrigin;
    std::uint32_t delay_ms = 0;
    std::uint32_t last_worker = 0;
    std::uint16_t connections = 0;
    std::uint16_t in_flight = 0;
    std::uint16_t holds = 0;
    bool in_line = false;         // It is in `ahead_`, `line_` or `group_timers_`.
    std::uint8_t turns_left = 0;  // Of its visit.

    [[nodiscard]] bool may_start() const {
      return first != kNoOrigin && in_flight < connections && holds == 0;
    }
  };
  struct Seat {
    GroupId group;
    OriginId next = kNoOrigin;
    bool awake = false;
    bool asleep = false;
  };
  // Hashes and compares ids by name, so that the index holds four bytes a group.
  struct ByName {
    using is_transparent = void;
    const std::vector<Group>* groups;
    [[nodiscard]] NameHash name(GroupId id) const { return (*groups)[id].name; }
    [[nodiscard]] static NameHash name(NameHash hash) { return hash; }
    std::size_t operator()(auto key) const { return absl::Hash<NameHash>()(name(key)); }
    bool operator()(auto a, auto b) const { return name(a) == name(b); }
  };
  using Timer = std::pair<Instant, std::uint32_t>;
  using Timers = std::priority_queue<Timer, std::vector<Timer>, std::greater<>>;

  [[nodiscard]] const Group& group_of(OriginId origin) const {
    return groups_[seats_[origin].group];
  }
  [[nodiscard]] NameHash name_hash(std::string_view host) const;
  GroupId find_or_add_group(std::string_view host);
  void line_up(GroupId id, bool urgent);
  void join_line(GroupId id);

  Settings::Politeness settings_;
  std::vector<Seat> seats_;
  std::vector<Group> groups_;
  absl::flat_hash_set<GroupId, ByName, ByName> group_ids_{0, ByName{&groups_}, ByName{&groups_}};
  std::deque<GroupId> ahead_;  // Urgent groups, then those in the middle of a visit.
  std::deque<GroupId> line_;
  Timers group_timers_;
  Timers origin_timers_;
  std::uint64_t awake_ = 0;
  std::uint64_t asleep_ = 0;
};

}  // namespace bloomfront
