#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "filter/bloom/options.h"

namespace bloomfront {

struct ExpiryRule {
  std::chrono::milliseconds lifetime{};
  std::string pattern;  // RE2, matched anywhere in the URL.
  bool operator==(const ExpiryRule&) const = default;
};

struct ExpiryOptions {
  enum class Filter : std::uint8_t { kCounting, kCuckoo };
  std::vector<ExpiryRule> rules;  // The first that matches wins.
  bool revisit = true;
  Filter filter = Filter::kCounting;
  bool operator==(const ExpiryOptions&) const = default;
};

struct ExpiringStats {
  std::uint64_t keys = 0;
  std::uint64_t capacity = 0;
  Bytes bytes;
  double error_rate = 0;
  double predicted_false_drops = 0;  // Since the gate was opened.
  std::uint64_t stuck_counters = 0;  // At 15 until the next rebuild.
  std::uint64_t rebuilds = 0;
};

// The expiring filter after growing to `live` URLs. Allocates no filter.
[[nodiscard]] ExpiringStats forecast_expiring(const FilterOptions& options,
                                              ExpiryOptions::Filter kind, std::uint64_t live);

}  // namespace bloomfront
