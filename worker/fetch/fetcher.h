#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "worker/fetch/transfer.h"

namespace bloomfront {

// Fetches many leases at once, as `loop` turns. Not thread-safe.
class Fetcher {
 public:
  struct Limits {
    std::size_t transfers = 0;
    std::size_t idle_sockets = 0;
    std::size_t body_bytes = 0;
  };

  Fetcher(CurlLoop& loop, const Limits& limits);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;

  // Abandons every fetch. Later ones use these settings.
  void reset(const wire::FetchSettings& settings);
  [[nodiscard]] const wire::FetchSettings& settings() const { return context_.settings; }

  void start(wire::Lease lease);
  // A fetch that has ended, well or badly; null if there is none. Hand it back to release().
  [[nodiscard]] std::unique_ptr<Page> next_finished();
  // This may finish other fetches.
  void release(std::unique_ptr<Page> page);

 private:
  void finish(Transfer& transfer, CURLcode result);

  TransferContext context_;
  Descriptor authorities_;
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::vector<Transfer*> idle_;
  std::deque<std::unique_ptr<Page>> finished_;
};

}  // namespace bloomfront
