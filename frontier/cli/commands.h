#pragma once

#include <vector>

#include "config/command.h"

namespace bloomfront {

// Crawling.

// Steering a crawl.

// Logs.

// Blocklists.
[[nodiscard]] Command blocklist_build_command();
[[nodiscard]] Command blocklist_check_command();

// Settings and keys.
[[nodiscard]] Command plan_command();
[[nodiscard]] Command config_command();
[[nodiscard]] Command keygen_command();

// Every command, in the order of --help.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace bloomfront
