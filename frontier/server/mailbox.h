#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "frontier/protocol/descriptor.h"

namespace bloomfront {

// How other threads have something done on the event loop's.
class Mailbox {
 public:
  Mailbox();

  // From any thread. An empty task only wakes the loop.
  void post(std::function<void()> task = {});

  // From any other thread. Nothing if the loop does not get to it in time, or has closed.
  template <typename Task>
  auto call(Task task, std::chrono::milliseconds timeout) -> std::optional<decltype(task())> {
    auto promise = std::make_shared<std::promise<decltype(task())>>();
    auto future = promise->get_future();
    post([promise = std::move(promise), task = std::move(task)] { promise->set_value(task()); });
    try {
      if (future.wait_for(timeout) == std::future_status::ready) return future.get();
    } catch (const std::future_error&) {  // The task was dropped.
    }
    return std::nullopt;
  }

  // Readable when run_all() has something to do.
  [[nodiscard]] int descriptor() const { return event_.get(); }
  void run_all();
  // Drops what is waiting, and all that comes later.
  void close();

 private:
  Descriptor event_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  bool closed_ = false;
};

}  // namespace bloomfront
