#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>

#include "config/settings.h"
#include "frontier/core/now.h"
#include "frontier/core/origin.h"

namespace bloomfront {

// The wait after the given failure in a row: half a second, doubling, up to `cap`.
[[nodiscard]] Millis back_off(std::uint32_t failures, Millis cap);

// Origins that are failing in this run. One backs off, and in the end is parked: its URLs stay
// queued, and no longer keep the run from ending.
class HostHealth {
 public:
  struct Trouble {
    Instant since{};
    Instant last{};
    Instant retry_at{};
    std::uint32_t rounds = 0;        // Failures of the whole origin in a row.
    std::uint32_t failed_pages = 0;  // Failures of single pages in a row.
    bool parked = false;
    bool refused = false;  // No connection is allowed, so all its URLs fail.
    std::string cause;
  };
  struct Failure {
    std::string cause;
    Instant lease_start;
    bool patient;    // It has answered before, or the fault may be ours.
    bool throttled;  // It answered 429 or 503.
    Millis retry_after{};
  };

  HostHealth(const Settings::Politeness& settings, std::uint32_t retries)
      : settings_(settings), retries_(retries) {}

  [[nodiscard]] const Trouble* find(OriginId origin) const;
  [[nodiscard]] const absl::flat_hash_map<OriginId, Trouble>& troubled() const { return troubled_; }
  [[nodiscard]] std::uint64_t parked() const { return parked_; }

  // A fetch that began before the last failure says nothing of the origin's recovery.
  void recovered(OriginId origin, Instant lease_start);
  // Returns when the origin may be tried again.
  Instant failed(OriginId origin, const Failure& failure, Instant now);
  void refuse(OriginId origin, std::string cause);
  // True when so many pages have failed in a row that the origin itself is in doubt.
  bool page_failed(OriginId origin);

 private:
  Settings::Politeness settings_;
  std::uint32_t retries_;
  absl::flat_hash_map<OriginId, Trouble> troubled_;
  std::uint64_t parked_ = 0;
};

}  // namespace bloomfront
