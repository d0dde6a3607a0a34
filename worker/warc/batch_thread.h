#pragma once

#include <condition_variable>
#include <functional>
#include <iterator>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace bloomfront {

// A thread that works on items in order, taking at once all that came while it was busy. It starts
// with the first of them, and drops those that it has not begun when it is destroyed.
template <typename Item>
class BatchThread {
 public:
  explicit BatchThread(std::function<void(std::vector<Item>&)> work) : work_(std::move(work)) {}

  // Call it from one thread.
  void add(std::vector<Item> items) {
    if (items.empty()) return;
    {
      const std::lock_guard lock(mutex_);
      std::move(items.begin(), items.end(), std::back_inserter(waiting_));
    }
    has_items_.notify_one();
    if (thread_.joinable()) return;
    thread_ = std::jthread([this](const std::stop_token& stop) {
      for (auto batch = take(stop); !stop.stop_requested(); batch = take(stop)) {
        work_(batch);
        batch.clear();
      }
    });
  }

 private:
  std::vector<Item> take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_items_.wait(lock, stop, [this] { return !waiting_.empty(); });
    return std::exchange(waiting_, {});
  }

  std::function<void(std::vector<Item>&)> work_;
  std::mutex mutex_;
  std::condition_variable_any has_items_;
  std::vector<Item> waiting_;
  std::jthread thread_;
};

}  // namespace bloomfront
