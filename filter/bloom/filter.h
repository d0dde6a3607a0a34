#pragma once

#include <cstdint>
#include <span>

#include "filter/bloom/fingerprint.h"
#include "filter/bloom/units.h"

namespace bloomfront {

struct FilterStats {
  Bits bits;
  std::uint32_t hashes = 0;
  std::uint64_t keys = 0;
  std::uint64_t set_cells = 0;       // Set bits, counters above 0, or slots in use.
  std::uint64_t stuck_counters = 0;  // Counters at 15, which no removal lowers.
  double error_rate = 0;             // The expected chance that a new key is taken as present.

  [[nodiscard]] double bits_per_key() const {
    return keys == 0 ? 0 : static_cast<double>(bits.count) / static_cast<double>(keys);
  }
};

// An approximate set that takes keys one after another. It never misses a key that it holds, and
// may claim one that it does not. Batches are worked in order, and are several times faster than
// single keys once the filter outgrows the cache. An answer span is at least as long as its keys.
// Thread-safety: const calls may overlap each other; any other needs exclusive access.
class Filter {
 public:
  virtual ~Filter() = default;

  // Inserts the keys that are certainly absent, marks those in `fresh` with 1 and the others with
  // 0, and returns how many there were. A repeat inside the batch is not fresh.
  virtual std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) = 0;
  virtual void may_contain(std::span<const Fingerprint> keys,
                           std::span<std::uint8_t> found) const = 0;
  [[nodiscard]] virtual std::uint64_t keys() const = 0;
  // Reads the whole filter.
  [[nodiscard]] virtual FilterStats stats() const = 0;

  // True if the key was certainly absent.
  bool insert(Fingerprint key) {
    std::uint8_t fresh = 0;
    return insert({&key, 1}, {&fresh, 1}) != 0;
  }
  [[nodiscard]] bool may_contain(Fingerprint key) const {
    std::uint8_t found = 0;
    may_contain({&key, 1}, {&found, 1});
    return found != 0;
  }
};

// A filter that can forget.
class RemovableFilter : public Filter {
 public:
  // Counts each key once more, without asking whether it is present.
  virtual void add(std::span<const Fingerprint> keys) = 0;
  // Undoes one add(), or one insert() that was fresh. Removing any other key that the filter claims
  // makes it forget keys that it holds, so keep an exact record of what may be removed.
  virtual void remove(std::span<const Fingerprint> keys) = 0;
  [[nodiscard]] virtual std::uint64_t stuck_counters() const { return 0; }

  void add(Fingerprint key) { add({&key, 1}); }
  void remove(Fingerprint key) { remove({&key, 1}); }
};

}  // namespace bloomfront
