#pragma once

#include <map>
#include <string>

#include "config/configuration.h"
#include "config/json_writer.h"

namespace bloomfront {

// Every setting in force, with where it came from. Secrets are masked.

// A valid INI file, with the origins as comments.
[[nodiscard]] std::string listing_as_ini(const Configuration& configuration);
// {"filter.capacity": {"value": "1000000", "origin": "default"}, ...}. A repeatable key has an
// array of values, and a host's keys are named like "host example.org.delay".
[[nodiscard]] JsonObject listing_as_json(const Configuration& configuration);

// Only what a file or a flag has set, named as above. A list's values are joined by spaces.
using GivenSettings = std::map<std::string, std::string>;
[[nodiscard]] GivenSettings given_settings(const Configuration& configuration);

}  // namespace bloomfront
