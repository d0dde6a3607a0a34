#pragma once

#include <string>

#include "config/json_writer.h"
#include "config/planner.h"

namespace bloomfront {

[[nodiscard]] std::string plan_as_text(const Plan& plan);
[[nodiscard]] JsonObject plan_as_json(const Plan& plan);
// The settings of the plan, as a commented INI file.
[[nodiscard]] std::string plan_as_ini(const Plan& plan);

// Refuses to replace a file that holds other settings than the plan does, sizes apart.
void write_plan(const Plan& plan, const std::string& file);

}  // namespace bloomfront
