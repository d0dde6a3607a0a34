#include "frontier/store/snapshots.h"

namespace bloomfront {

bool Snapshots::advance() {
  if (!writer_) {
    if (!gate_.snapshot_due()) return false;
    writer_ = gate_.begin_snapshot();
  }
  if (!syncing_.valid()) {
    if (!writer_->step()) return true;
    syncing_ = std::async(std::launch::async, [this] {
      writer_->sync();
      store_.sync();
    });
  }
  if (syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return true;
  syncing_.get();
  writer_->publish();
  writer_.reset();
  return false;
}

void Snapshots::finish() {
  while (advance()) {
    if (syncing_.valid()) syncing_.wait();
  }
}

}  // namespace bloomfront
