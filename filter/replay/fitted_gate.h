#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "filter/seen/gate.h"

namespace bloomfront {

// The gate of `dedup`. One stage answers in a fraction of the time that a chain takes, so when its
// stage is full it is built again from the journal, at the size that the rest of the input seems
// to need. Once that would pass filter.max-memory, it grows as any gate does.
class FittedGate {
 public:
  // Without `fit`, it is the gate that `filter` describes. `filter` has a seed.
  FittedGate(const FilterOptions& filter, bool fit, const GateSources& sources)
      : filter_(filter), fit_(fit), sources_(sources), remembered_(sources.journal.size()) {}

  // `lines` are what is left of a block of `block_size`. `expected_lines` counts all of the input,
  // where its length is known.
  void admit(std::span<const Fingerprint> lines, std::size_t block_size,
             std::optional<std::uint64_t> expected_lines, std::span<std::uint8_t> admitted);
  // Null until there is a line.
  [[nodiscard]] Gate* gate() { return gate_ ? &*gate_ : nullptr; }

 private:
  [[nodiscard]] std::uint64_t room_to_add(std::optional<std::uint64_t> expected_lines) const;
  void refit(std::uint64_t needed, std::uint64_t room);

  FilterOptions filter_;
  bool fit_;
  GateSources sources_;
  std::uint64_t remembered_;  // From earlier runs.
  std::uint64_t lines_ = 0;
  double latest_new_share_ = 0;
  std::optional<Gate> gate_;
};

}  // namespace bloomfront
