#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "filter/seen/expiry_log.h"

namespace bloomfront::testing {

// An expiry log for URLs that all have the same lifetime, and so leave in the order that they came.
class QueueExpiryLog final : public ExpiryLog {
 public:
  void add(Fingerprint fingerprint) override { live.push_back(fingerprint); }
  [[nodiscard]] std::uint64_t size() const override { return live.size(); }
  void for_each(const std::function<void(Fingerprint)>& visit) const override {
    std::for_each(live.begin(), live.end(), visit);
  }

  // Removes and returns all but the newest `kept`.
  std::vector<Fingerprint> trim_to(std::size_t kept) {
    const auto end = live.end() - static_cast<std::ptrdiff_t>(std::min(kept, live.size()));
    std::vector<Fingerprint> oldest(live.begin(), end);
    live.erase(live.begin(), end);
    return oldest;
  }

  std::deque<Fingerprint> live;
};

}  // namespace bloomfront::testing
