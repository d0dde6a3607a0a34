#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "filter/bloom/fingerprint.h"

namespace bloomfront {

// Every fingerprint that entered a chain, in order. The chain is folded and rebuilt from it.
// All of its calls come from the chain's own thread; failures are exceptions.
class Journal {
 public:
  // May be used and destroyed on another thread while the journal is appended to.
  class Reader {
   public:
    virtual ~Reader() = default;
    // The next run, of any length, valid until the next call. Empty at the end of the range.
    virtual std::span<const Fingerprint> next() = 0;
  };

  virtual ~Journal() = default;
  virtual void append(std::span<const Fingerprint> fingerprints) = 0;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  // Exactly the entries [from, to). The range may include those appended a moment ago, in the
  // same batch, which the owner has not stored yet.
  [[nodiscard]] virtual std::unique_ptr<Reader> read(std::uint64_t from, std::uint64_t to) = 0;
};

// Told now and then how many keys of a rebuild are done. It may throw to give up.
using RebuildProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

}  // namespace bloomfront
