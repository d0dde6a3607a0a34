#pragma once

#include <functional>
#include <string>

#include "frontier/core/origin.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// Whether an HTTP status says that the same request may succeed later.
[[nodiscard]] constexpr bool is_passing_error(std::uint32_t status) {
  return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

// Entries that ran out of retries, kept for --retry-failed.
class FailedUrls {
 public:
  // With `retry`, those of earlier runs are given back.
  FailedUrls(Storage& storage, bool retry);

  void add(OriginId origin, Entry entry);
  [[nodiscard]] bool retrying() const { return retrying_; }
  // Gives back a few thousand at most.
  void retry_some(const std::function<void(OriginId, const Entry&)>& enqueue);
  void end_batch();

 private:
  Storage& storage_;
  bool retrying_;
  std::uint64_t next_batch_ = 0;
  std::uint64_t first_batch_of_run_;
  std::string added_;
};

}  // namespace bloomfront
