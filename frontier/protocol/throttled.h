#pragma once

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// Whether the answer asks for a pause of its whole host.
[[nodiscard]] inline bool is_throttled(const wire::Report& report) {
  return report.outcome() == wire::Report::ANSWERED &&
         (report.status() == 429 || report.status() == 503);
}

}  // namespace bloomfront
