#pragma once

#include <re2/re2.h>
#include <re2/set.h>

#include <chrono>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "filter/seen/options.h"

namespace bloomfront {

// Expiry rules, all matched in one pass over a URL. Thread-safe.
class LifetimeRules {
 public:
  // Throws std::invalid_argument for a pattern that RE2 refuses.
  explicit LifetimeRules(const std::vector<ExpiryRule>& rules);

  [[nodiscard]] std::optional<std::chrono::milliseconds> lifetime(std::string_view url) const;

 private:
  std::vector<std::chrono::milliseconds> lifetimes_;
  std::deque<RE2> patterns_;
  RE2::Set set_;
  bool use_set_;
};

}  // namespace bloomfront
