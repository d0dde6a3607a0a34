#pragma once

#include <string>

#include "config/listing.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// A crawl is often resumed with fewer flags than it began with. This stores which settings are
// given, and returns a notice of those that the last run had and this one lacks, if any. Throws
// std::invalid_argument where the default would expose the crawler or leave an output incomplete.
[[nodiscard]] std::string check_dropped_settings(const GivenSettings& given,
                                                 const Settings& settings, Storage& storage);

}  // namespace bloomfront
