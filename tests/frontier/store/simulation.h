#pragma once

#include <cstdint>
#include <string>

namespace bloomfront::testing {

struct SimulationOptions {
  std::uint64_t seed = 0;
  std::uint32_t shards = 1;
  // Faults planted on purpose, to show that the checks can fail.
  bool tear_writes = false;     // A crash may store a batch's fingerprints without its entries.
  bool pretend_synced = false;  // Shards are told that a batch is durable before it is.
};

// Crawls a made-up site with the real core and store, over a network that loses, delays and repeats
// messages, through crashes and power cuts. Returns the first promise that was broken, or nothing.
[[nodiscard]] std::string simulate(const SimulationOptions& options);

}  // namespace bloomfront::testing
