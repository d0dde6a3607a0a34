#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bloomfront {

// An origin's queue has lanes, and a higher lane goes first. Lanes 0 to 9 are priorities.
using LaneId = std::uint8_t;
inline constexpr LaneId kMaxPriority = 9;
inline constexpr LaneId kRevisitLane = 10;
inline constexpr LaneId kRedirectLane = 11;

// One queued URL, without its origin. Owns nothing.
struct Entry {
  std::string_view target;  // Path and query.
  std::string_view parent;  // A URL, or only its target when it has the entry's origin.
  std::uint32_t depth = 0;
  bool seed = false;  // A seed, or where a seed redirects to.
  bool sitemap = false;
  bool strayed = false;   // A seed's redirects have left its registrable domain.
  bool repeat = false;    // A redirect chain has come back to this URL.
  bool expiring = false;  // It lives in the expiring filter, and is scheduled when it ends.
  bool revisit = false;

  std::uint32_t nesting = 0;  // Sitemap indexes above it.
  std::string_view chain;     // 8 bytes for each earlier hop of its redirect chain.
  std::string_view etag;
  std::string_view last_modified;

  [[nodiscard]] std::size_t hops() const { return chain.size() / sizeof(std::uint64_t); }

  void encode(std::string& out) const;
  [[nodiscard]] std::string encoded() const;
  [[nodiscard]] static Entry decode(std::string_view bytes);
};

// The shortest form of `parent` for an entry of `origin`, and back.
[[nodiscard]] std::string_view shorten_parent(std::string_view parent, std::string_view origin);
[[nodiscard]] std::string_view parent_prefix(const Entry& entry, std::string_view origin);

}  // namespace bloomfront
