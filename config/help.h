#pragma once

#include <string>
#include <vector>

#include "config/command.h"
#include "config/declarations.h"

namespace bloomfront {

// The command's own flags, then --config and --json where it takes them.
[[nodiscard]] std::vector<Flag> plain_flags(const Command& command);
// Those, then its settings.
[[nodiscard]] std::vector<Flag> every_flag(const Command& command);

// "bloomfront crawl [URL...] [FLAGS]". A program of one command passes it as both.
[[nodiscard]] std::string usage_line(const Command& program, const Command& command);
// "-o, --output FILE".
[[nodiscard]] std::string flag_label(const Flag& flag);
// The help, the range and the default.
[[nodiscard]] std::string setting_description(const Setting& setting);

[[nodiscard]] std::string command_help(const Command& program, const Command& command);
[[nodiscard]] std::string program_help(const Command& program,
                                       const std::vector<Command>& commands);

}  // namespace bloomfront
