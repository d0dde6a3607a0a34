#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "filter/bloom/pages.h"

namespace bloomfront {

// Lines that the gate has refused lately. The gate runs on one core at a time, and this lets all
// cores spare it the popular lines of a log. It is used only while most lines are repeats.
// Thread-safety: any drop_known() may overlap the others and one note().
class RepeatCache {
 public:
  // Removes known repeats from `lines`, and lists where each of the others stood.
  void drop_known(std::vector<Fingerprint>& lines, std::vector<std::uint32_t>& places) const;
  // The gate's answers to what was left of a block of `block_size` lines.
  void note(std::span<const Fingerprint> lines, std::span<const std::uint8_t> admitted,
            std::size_t block_size);

 private:
  static constexpr std::size_t kSlots = 1 << 20;

  // A slot holds the high half of a fingerprint, so it errs far less often than any filter.
  [[nodiscard]] std::uint64_t& slot(Fingerprint line) const {
    return slots_.data<std::uint64_t>()[line.low % kSlots];
  }

  Pages slots_{Bytes{kSlots * sizeof(std::uint64_t)}};
  std::uint64_t lines_ = 0;
  std::atomic<bool> in_use_ = false;
};

}  // namespace bloomfront
