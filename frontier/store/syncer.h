#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "frontier/store/store.h"

namespace bloomfront {

// Syncs a store on a thread of its own, so that the event loop never waits for the disk.
class Syncer {
 public:
  // `on_sync` is called on that thread, also after a failure.
  Syncer(Store& store, std::function<void()> on_sync);
  ~Syncer();

  // Asks for a sync within half a second, or at once. Throws what an earlier one threw.
  void committed(bool urgent);

 private:
  void run();

  Store& store_;
  std::function<void()> on_sync_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool wanted_ = false;
  bool urgent_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace bloomfront
