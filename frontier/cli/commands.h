#pragma once

#include <vector>

#include "config/command.h"
#include "filter/logs/log_options.h"

namespace bloomfront {

// Crawling.
[[nodiscard]] Command crawl_command();
[[nodiscard]] Command frontier_command();

// Steering a crawl.
[[nodiscard]] Command status_command();
[[nodiscard]] Command add_command();
[[nodiscard]] Command check_command();
[[nodiscard]] Command pause_command();
[[nodiscard]] Command resume_command();
[[nodiscard]] Command stop_command();
[[nodiscard]] Command delay_command();

// Logs.
[[nodiscard]] Command replay_command();
[[nodiscard]] Command dedup_command();
// The flags that say how to read a log, and their values.
[[nodiscard]] std::vector<Flag> with_log_flags(std::vector<Flag> flags);
[[nodiscard]] LogOptions log_options(const Arguments& arguments);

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
