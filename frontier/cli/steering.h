#pragma once

#include "config/command.h"
#include "frontier/server/crawl_access.h"

namespace bloomfront {

// What the commands that act on a crawl share: --dir, --connect and the keys, then `more`.
[[nodiscard]] std::vector<Flag> address_flags(const std::vector<Flag>& more = {});
[[nodiscard]] CrawlAddress crawl_address(const Arguments& arguments);

// Sends `control`, and prints `done` or, with --json, the status.
int steer(const Arguments& arguments, const wire::Control& control, std::string_view done);
int steer(const Arguments& arguments, wire::Control::Action action, std::string_view done);

}  // namespace bloomfront
