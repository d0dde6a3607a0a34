#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "filter/replay/spool.h"
#include "filter/replay/time_order.h"
#include "filter/seen/expiry_log.h"

namespace bloomfront {

// The expiry log of a replay. Offers come in order of time, so the URLs of one lifetime fall due
// in the order of their admission, and a queue on disk for each lifetime is all that it takes.
class LiveUrls final : public ExpiryLog {
 public:
  // The gate tells only fingerprints, so it is given these just after. They must outlive that call.
  void expect(std::span<const Offer> offers) { expected_ = offers; }
  // Marks the URLs that are due at `time` as overdue. False if there are too many to mark before
  // the next take_overdue().
  [[nodiscard]] bool collect_due(std::uint64_t time);
  [[nodiscard]] bool is_overdue(Fingerprint url) const;
  // Removes the overdue URLs. The result lasts until the next call.
  [[nodiscard]] std::span<const Fingerprint> take_overdue();

  void add(Fingerprint fingerprint) override;
  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void for_each(const std::function<void(Fingerprint)>& visit) const override;

 private:
  struct Entry {
    Fingerprint url;
    std::uint64_t due = 0;
  };
  struct Queue {
    Spool spool;
    SpoolCursor<Entry> oldest{spool};
  };

  std::map<std::uint64_t, Queue> queues_;  // By lifetime.
  std::span<const Offer> expected_;
  std::vector<Fingerprint> overdue_;
  std::bitset<1 << 16> maybe_overdue_;  // By the low bits of the fingerprint.
  std::vector<Fingerprint> taken_;
  std::uint64_t size_ = 0;
  std::uint64_t next_due_ = UINT64_MAX;
};

}  // namespace bloomfront
