#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace bloomfront {

// Passes blocks of work through stages on all cores. The caller keeps pipeline_slots() blocks,
// which are named by their index and used again and again.
struct BlockPipeline {
  struct Stage {
    bool in_order = true;  // One block at a time, in the order in which they were filled.
    std::function<void(std::size_t slot)> run;
  };

  std::function<bool(std::size_t slot)> fill;  // In order. False when there is no more.
  std::vector<Stage> stages;
  std::function<void()> interrupt;  // Optional: ends a fill() that waits for input.

  // If a block fails, all before it still pass every stage, and then its exception is thrown.
  void run() const;
};

[[nodiscard]] std::size_t pipeline_slots();

}  // namespace bloomfront
