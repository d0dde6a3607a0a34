#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/configuration.h"

namespace bloomfront {

// The assignments of an INI file, with their keys checked but not yet their values. Throws
// std::invalid_argument, which names the file and line.
[[nodiscard]] std::vector<Assignment> read_ini(const std::string& file);

// A value as it must be written for read_ini() to give it back.
[[nodiscard]] std::string quote_for_ini(std::string_view value);

}  // namespace bloomfront
