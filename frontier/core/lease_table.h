#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontier/core/now.h"
#include "frontier/core/origin.h"

namespace bloomfront {

// A robots.txt request, perhaps redirected, on behalf of `origin`.
struct RobotsErrand {
  OriginId origin = 0;
  std::string url;
  std::uint32_t hops = 0;
};

struct Lease {
  OriginId origin = 0;  // Where the request goes.
  Ticket ticket = 0;
  std::uint64_t work = 0;  // The Work message that carried it.
  Instant start{};
  std::unique_ptr<RobotsErrand> errand;  // Set in place of a ticket.
  std::uint64_t id = 0;                  // 0 in an empty slot.
  // What its worker has said ahead of the report.
  enum class Notice : std::uint8_t { kNone, kFetched, kThrottled } notice = Notice::kNone;
};

// One worker's leases. An id ends in the number of its slot, so a report needs no search.
class LeaseTable {
 public:
  static constexpr unsigned kSlotBits = 16;
  static constexpr std::uint32_t kMaxSize = 1U << kSlotBits;

  [[nodiscard]] std::size_t size() const { return slots_.size() - free_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Lease* find(std::uint64_t id) {
    const std::size_t slot = id % kMaxSize;
    return id != 0 && slot < slots_.size() && slots_[slot].id == id ? &slots_[slot] : nullptr;
  }

  // `serial` is above 0 and rises. Returns the id.
  std::uint64_t add(std::uint64_t serial, Lease lease) {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    lease.id = serial << kSlotBits | slot;
    return (slots_[slot] = std::move(lease)).id;
  }

  std::optional<Lease> remove(std::uint64_t id) {
    Lease* const lease = find(id);
    if (lease == nullptr) return std::nullopt;
    free_.push_back(id % kMaxSize);
    return std::exchange(*lease, {});
  }

  // The ids of those that `chosen` accepts, oldest first.
  template <typename Chosen>
  [[nodiscard]] std::vector<std::uint64_t> ids(const Chosen& chosen) const {
    std::vector<std::uint64_t> ids;
    for (const Lease& lease : slots_) {
      if (lease.id != 0 && chosen(lease)) ids.push_back(lease.id);
    }
    std::sort(ids.begin(), ids.end());
    return ids;
  }

 private:
  std::vector<Lease> slots_;
  std::vector<std::uint32_t> free_;
};

}  // namespace bloomfront
