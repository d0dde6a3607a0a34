#pragma once

#include "config/json_writer.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// What --json prints for a crawl, and what the status page reads.
[[nodiscard]] JsonObject status_json(const wire::Status& status);

}  // namespace bloomfront
