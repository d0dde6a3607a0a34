#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/core/entry.h"
#include "frontier/core/lane.h"
#include "frontier/core/now.h"

namespace bloomfront {

using OriginId = std::uint32_t;
// For hot paths, where GCC's way of returning a std::optional would stall the processor.
inline constexpr OriginId kNoOrigin = UINT32_MAX;
using Ticket = std::uint32_t;

// An entry that has left its lane and is not finished: it is in flight, or waits for a retry.
struct Taken {
  std::string entry;
  Ticket ticket = 0;  // Unique among its origin's.
  std::uint16_t failures = 0;
  std::uint8_t crashes = 0;  // Workers that died holding it.
  // Not stored: after a restart nothing is leased, and everything is due.
  bool leased = false;
  Instant due{};
};

// What is remembered of an origin's behaviour.
struct OriginFacts {
  WallTime not_before{};
  WallTime robots_time{};  // When robots.txt was read; the epoch if never.
  std::uint32_t crawl_delay_ms = 0;
  bool answered = false;    // It has given an HTTP answer.
  bool has_robots = false;  // Its robots.txt had a body, which Table::kRobots holds.
  bool operator==(const OriginFacts&) const = default;
};

// One scheme, host and port, with its queue. A million of these must fit in memory.
struct Origin {
  std::string_view name;  // Such as "https://example.org".
  Lane ordinary;          // Lane 0.
  std::unique_ptr<std::map<LaneId, Lane, std::greater<>>> urgent;
  std::vector<Taken> taken;
  std::uint64_t pages : 60 = 0;  // Fetched or failed, revisits left out.
  std::uint64_t turns : 4 = 0;   // Counts takes, and wraps. Not stored.
  OriginFacts facts;

  [[nodiscard]] std::uint64_t size_of(LaneId lane) const {
    if (lane == 0) return ordinary.size();
    return urgent && urgent->contains(lane) ? urgent->at(lane).size() : 0;
  }
  [[nodiscard]] bool has_priority_entries() const {
    return urgent && std::any_of(urgent->begin(), urgent->end(), [](const auto& lane) {
             return lane.first <= kMaxPriority && lane.second.size() > 0;
           });
  }
  [[nodiscard]] std::uint64_t untaken() const {
    std::uint64_t count = ordinary.size();
    if (urgent) {
      for (const auto& [id, lane] : *urgent) count += lane.size();
    }
    return count;
  }
};

// The parts of an origin's name.
[[nodiscard]] std::string_view host_and_port_of(std::string_view origin);
[[nodiscard]] std::string_view host_of(std::string_view origin);
// "host:port", with the port also when it is the scheme's default.
[[nodiscard]] std::string address_of(std::string_view origin);

}  // namespace bloomfront
