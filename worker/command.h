#pragma once

#include "config/command.h"

namespace bloomfront {

// The command line of bloomfront-worker.
[[nodiscard]] Command worker_command();

}  // namespace bloomfront
