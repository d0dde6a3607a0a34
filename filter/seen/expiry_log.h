#pragma once

#include <cstdint>
#include <functional>

#include "filter/bloom/fingerprint.h"

namespace bloomfront {

// The exact record of the expiring URLs that are live, from which their filter is rebuilt.
// Called on the gate's own thread. size() and for_each() must reflect every add() and removal so
// far, also those of a batch that the owner has not stored yet.
class ExpiryLog {
 public:
  virtual ~ExpiryLog() = default;
  virtual void add(Fingerprint fingerprint) = 0;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  virtual void for_each(const std::function<void(Fingerprint)>& visit) const = 0;
};

}  // namespace bloomfront
