#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "filter/bloom/bloom_filter.h"
#include "filter/bloom/growth.h"
#include "filter/bloom/journal.h"

namespace bloomfront {

// One filter of a chain. Its bits depend only on its plan and its range of the journal.
struct Stage {
  explicit Stage(const StagePlan& stage_plan, Pages::Use use = Pages::Use::kDense);

  // Adds what `reader` gives, up to key number `to`. `on_run` is told the length of each run.
  void fill(Journal::Reader& reader, std::uint64_t to,
            const std::function<void(std::uint64_t)>& on_run);
  // The number of the first key that it lacks.
  [[nodiscard]] std::uint64_t filled_to() const { return plan.first + filter.keys(); }

  StagePlan plan;
  BloomFilter filter;
};

// Builds a full stage from the journal on a thread of its own. Dropping it gives that up.
class BackgroundFold {
 public:
  BackgroundFold(const StagePlan& plan, Journal& journal);
  ~BackgroundFold();

  [[nodiscard]] const StagePlan& plan() const { return plan_; }
  // Waits for the stage, and throws what the thread threw. Once only.
  [[nodiscard]] Stage finish() { return stage_.get(); }

 private:
  StagePlan plan_;
  std::atomic<bool> abandoned_ = false;
  std::future<Stage> stage_;  // Last, as its destructor joins the thread.
};

}  // namespace bloomfront
