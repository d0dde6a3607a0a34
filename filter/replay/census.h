#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "filter/logs/log_options.h"
#include "filter/seen/options.h"
#include "filter/url/dedup_key.h"

namespace bloomfront {

// What a plan needs to know of logs.
struct Census {
  std::uint64_t distinct = 0;
  std::uint64_t expiring = 0;      // Of those, the ones that match an expiry rule.
  std::uint64_t mean_length = 0;   // In bytes, over all lines.
  std::vector<std::string> notes;  // Warnings for the user.
};

// Counts exactly, with no filter, in bounded memory.
[[nodiscard]] Census take_census(const std::vector<std::string>& paths, const LogOptions& options,
                                 const KeyRules& rules, const std::vector<ExpiryRule>& expiry,
                                 bool progress);

}  // namespace bloomfront
