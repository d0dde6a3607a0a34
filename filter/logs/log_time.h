#pragma once

#include <optional>
#include <string_view>

#include "filter/logs/url_batch.h"

namespace bloomfront {

// Reads a time from 1970 to 9999 as logs spell it: ISO 8601, "05/Mar/2024:11:00:00 +0100",
// "Mar 5, 2024 10:00 AM", "5.3.2024 10:00", "20240305100000", or Unix seconds, milliseconds,
// microseconds or nanoseconds. Without a zone it is UTC. "01/02/2024" has two readings, so no
// date of that shape is read.
[[nodiscard]] std::optional<LogTime> parse_log_time(std::string_view text);

}  // namespace bloomfront
