#include "frontier/store/syncer.h"

namespace bloomfront {
namespace {

constexpr std::chrono::milliseconds kSyncDelay{500};
// Even urgent syncs wait this long, so that one serves many batches.
constexpr std::chrono::milliseconds kUrgentSyncDelay{10};

}  // namespace

Syncer::Syncer(Store& store, std::function<void()> on_sync)
    : store_(store), on_sync_(std::move(on_sync)), thread_([this] { run(); }) {}

Syncer::~Syncer() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Syncer::committed(bool urgent) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (store_.synced_batch() >= store_.committed_batch() || (wanted_ && (urgent_ || !urgent)))
    return;
  wanted_ = true;
  urgent_ = urgent;
  changed_.notify_one();
}

void Syncer::run() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return wanted_ || closing_; });
    changed_.wait_for(lock, kSyncDelay - kUrgentSyncDelay, [&] { return urgent_ || closing_; });
    if (changed_.wait_for(lock, kUrgentSyncDelay, [&] { return closing_; })) return;
    wanted_ = urgent_ = false;
    lock.unlock();
    std::exception_ptr failure;
    try {
      store_.sync();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    on_sync_();
  }
}

}  // namespace bloomfront
