#include "filter/replay/block_pipeline.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <thread>

namespace bloomfront {
namespace {

std::size_t pipeline_threads() {
  // The stages that run in order leave no work for more.
  static constexpr int kMostThreads = 6;
  static const std::size_t threads = [] {
    cpu_set_t cores;
    const bool known = ::sched_getaffinity(0, sizeof cores, &cores) == 0;
    return known ? std::clamp(CPU_COUNT(&cores), 1, kMostThreads) : kMostThreads;
  }();
  return threads;
}

// No thread belongs to a stage. Each takes the oldest block that can move, so none idles while
// there is work, and a block tends to stay in the cache of the core that read it.
class PipelineRun {
 public:
  explicit PipelineRun(const BlockPipeline& pipeline)
      : pipeline_(pipeline), slots_(pipeline_slots()), turns_(pipeline.stages.size()) {}

  void run() {
    work();
    for (std::thread& helper : helpers_) helper.join();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  struct Slot {
    std::size_t stage = 0;
    bool busy = false;
  };

  Slot& slot_of(std::uint64_t block) { return slots_[block % slots_.size()]; }

  std::optional<std::uint64_t> movable_block() {
    for (std::uint64_t block = done_; block < std::min(filled_, end_); ++block) {
      const Slot& slot = slot_of(block);
      if (slot.busy || slot.stage == turns_.size()) continue;
      if (!pipeline_.stages[slot.stage].in_order || turns_[slot.stage] == block) return block;
    }
    return std::nullopt;
  }

  bool can_fill() const { return !filling_ && filled_ < end_ && filled_ - done_ < slots_.size(); }

  void work() {
    std::unique_lock lock(mutex_);
    while (done_ < end_) {
      if (const std::optional<std::uint64_t> block = movable_block()) {
        advance(*block, lock);
      } else if (can_fill()) {
        fill(lock);
      } else {
        changed_.wait(lock);
      }
    }
    changed_.notify_all();
  }

  void advance(std::uint64_t block, std::unique_lock<std::mutex>& lock) {
    Slot& slot = slot_of(block);
    const BlockPipeline::Stage& stage = pipeline_.stages[slot.stage];
    slot.busy = true;
    if (!attempt(block, lock, [&] { stage.run(block % slots_.size()); })) return;
    slot.busy = false;
    turns_[slot.stage++] = block + 1;
    while (done_ < filled_ && slot_of(done_).stage == turns_.size()) ++done_;
  }

  void fill(std::unique_lock<std::mutex>& lock) {
    const std::uint64_t block = filled_;
    bool more = false;
    filling_ = true;
    attempt(block, lock, [&] { more = pipeline_.fill(block % slots_.size()); });
    filling_ = false;
    if (!more) {
      end_ = std::min(end_, block);
      return;
    }
    slot_of(filled_++) = {};
    // Input of one block is done sooner without threads.
    if (filled_ == 2) start_helpers();
  }

  void start_helpers() {
    try {
      while (helpers_.size() + 1 < pipeline_threads()) helpers_.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      // Where no more threads are allowed, those that run do all the work.
    }
  }

  template <typename Job>
  bool attempt(std::uint64_t block, std::unique_lock<std::mutex>& lock, Job job) {
    const bool more_to_do = can_fill() || movable_block();
    lock.unlock();
    if (more_to_do) changed_.notify_one();
    try {
      job();
      lock.lock();
      return true;
    } catch (...) {
      lock.lock();
      if (block < end_) {
        end_ = block;
        error_ = std::current_exception();
      }
      if (pipeline_.interrupt) pipeline_.interrupt();
      return false;
    }
  }

  const BlockPipeline& pipeline_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  std::vector<std::uint64_t> turns_;  // The block that each stage takes next.
  std::uint64_t done_ = 0;
  std::uint64_t filled_ = 0;
  std::uint64_t end_ = std::numeric_limits<std::uint64_t>::max();
  bool filling_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> helpers_;
};

}  // namespace

void BlockPipeline::run() const { PipelineRun(*this).run(); }

std::size_t pipeline_slots() { return 2 * pipeline_threads() + 2; }

}  // namespace bloomfront
