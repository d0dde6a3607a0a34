#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "filter/logs/log_options.h"
#include "filter/replay/replay_report.h"
#include "filter/url/dedup_key.h"

namespace bloomfront {

struct TrialOptions {
  std::string name;
  FilterOptions filter;
  ExpiryOptions expiry;
  KeyRules rules;
};

struct ReplayOptions {
  std::vector<std::string> paths;  // None: standard input.
  LogOptions log;
  std::vector<TrialOptions> trials;  // At least one. All are run in one pass over the logs.
  bool progress = false;
};

// Runs logs through a gate for each trial, and checks every answer against the exact truth.
[[nodiscard]] ReplayReport replay(const ReplayOptions& options);

}  // namespace bloomfront
