#pragma once

#include <chrono>

namespace bloomfront {

using Millis = std::chrono::milliseconds;
// Delays and leases run on the steady clock. Whatever is stored uses the wall clock.
using Instant = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::sys_time<Millis>;

struct Now {
  Instant steady;
  WallTime wall;

  [[nodiscard]] Instant to_steady(WallTime time) const { return steady + (time - wall); }
  [[nodiscard]] WallTime to_wall(Instant time) const {
    return wall + std::chrono::ceil<Millis>(time - steady);
  }
};

}  // namespace bloomfront
