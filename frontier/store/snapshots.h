#pragma once

#include <future>
#include <memory>

#include "filter/seen/gate.h"
#include "frontier/store/store.h"

namespace bloomfront {

// Saves the filter now and then, a piece between two batches. A snapshot is published only once
// the store is synced past every fingerprint in it. Call it only when no batch is open.
class Snapshots {
 public:
  Snapshots(Gate& gate, Store& store) : gate_(gate), store_(store) {}

  // True while it wants to be called again soon.
  bool advance();
  // Writes what is due, and waits.
  void finish();

 private:
  Gate& gate_;
  Store& store_;
  std::unique_ptr<SnapshotWriter> writer_;
  std::future<void> syncing_;  // After `writer_`, which must outlive it.
};

}  // namespace bloomfront
