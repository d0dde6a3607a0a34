#pragma once

#include "frontier/core/now.h"

namespace bloomfront {

[[nodiscard]] inline Now read_clocks() {
  return {std::chrono::steady_clock::now(),
          std::chrono::floor<Millis>(std::chrono::system_clock::now())};
}

}  // namespace bloomfront
