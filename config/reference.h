#pragma once

#include <string>
#include <vector>

#include "config/command.h"

namespace bloomfront {

// Reference material, made from the declarations. `commands` is empty for a program that is one
// command.

[[nodiscard]] std::string manual_page(const Command& program, const std::vector<Command>& commands);
[[nodiscard]] std::string bash_completion(const Command& program,
                                          const std::vector<Command>& commands);

// bloomfront.ini(5).
[[nodiscard]] std::string settings_manual_page();
// The tables of docs/settings.md.
[[nodiscard]] std::string settings_tables();

}  // namespace bloomfront
