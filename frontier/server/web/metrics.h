#pragma once

#include <string>

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// In Prometheus's text format, version 0.0.4. No label holds a host or a URL, so that the number of
// series stays small.
[[nodiscard]] std::string metrics_text(const wire::Status& status);

}  // namespace bloomfront
