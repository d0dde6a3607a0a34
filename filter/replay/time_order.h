#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "filter/replay/spool.h"

namespace bloomfront {

// A URL on its way to the gate. Times are milliseconds since 1970.
struct Offer {
  Fingerprint url;
  std::uint64_t time = 0;
  std::uint64_t lifetime = 0;  // 0 for a URL that is kept for good.
  std::uint64_t line = 0;      // Rises with the order of the log.
};

// Puts offers in order of time, and those of one time in the order of the log, in bounded memory.
class TimeOrder {
 public:
  explicit TimeOrder(std::size_t most_in_memory = 1 << 19) : most_in_memory_(most_in_memory) {}

  void add(const Offer& offer);
  // Once, after the last add().
  void for_each(const std::function<void(const Offer&)>& visit);

 private:
  void spill();

  std::size_t most_in_memory_;
  std::vector<Offer> newest_;
  Spool spool_;
  std::vector<std::uint64_t> run_starts_;
  Offer last_spilled_;
};

}  // namespace bloomfront
