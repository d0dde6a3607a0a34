#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "filter/replay/progress_line.h"
#include "filter/replay/spool.h"

namespace bloomfront {

// One offer of a URL to the gate, and its answer. Times are milliseconds since 1970.
struct Sighting {
  static constexpr std::uint64_t kForever = UINT64_MAX;

  Fingerprint url;
  std::uint64_t time : 48;
  std::uint64_t period : 15;  // Counts are kept apart by this.
  std::uint64_t admitted : 1;
  // If admitted, when the URL expires. If not, a number by which the caller knows the line.
  std::uint64_t detail;
};

struct Verdict {
  struct Period {
    std::uint64_t distinct = 0;
    // URLs refused though not live, each counted once, unless they were later admitted for good.
    std::uint64_t false_drops = 0;
    std::uint64_t admitted_late = 0;  // Those that were.
  };
  static constexpr std::size_t kExamples = 10;

  std::vector<Period> periods;
  std::uint64_t false_admits = 0;      // Admitted though live.
  std::uint64_t readmitted = 0;        // Admitted again after expiry.
  std::vector<std::uint64_t> dropped;  // The lowest details of false drops, in order.

  void add(const Verdict& other);
};

// Judges a gate's answers by whole 128-bit fingerprints, in bounded memory: sightings go to disk
// in parts, by fingerprint, and each part is then checked by itself.
class ExactTruth {
 public:
  // A part with more distinct URLs than `most_in_memory` is split again.
  explicit ExactTruth(std::size_t most_in_memory = 400'000, unsigned depth = 0)
      : most_in_memory_(most_in_memory), depth_(depth) {}

  // In order of time. Inlined, so that the fields are stored straight into their place.
  [[gnu::always_inline]] void add(const Sighting& sighting) {
    Part& part = parts_[(sighting.url.high >> (56 - 8 * depth_)) & 0xff];
    part.newest.emplace_back() = sighting;
    // The hardware does not foresee writes to so many places at once.
    __builtin_prefetch(part.newest.data() + part.newest.size() + 4, 1);
    if (part.newest.size() == kChunk) spill(part);
  }

  [[nodiscard]] Verdict judge(ProgressLine& progress) const;

 private:
  static constexpr std::size_t kChunk = 2048;

  struct Part {
    std::vector<Sighting> newest;
    std::vector<std::uint64_t> chunks;  // Where the older ones are in the spool.
  };

  void spill(Part& part);
  template <typename Visit>
  bool for_each_chunk(const Part& part, Visit visit) const;
  [[nodiscard]] Verdict judge_part(const Part& part) const;
  [[nodiscard]] Verdict judge_in_smaller_parts(const Part& part) const;

  std::size_t most_in_memory_;
  unsigned depth_;
  std::array<Part, 256> parts_;
  Spool spool_;
};

}  // namespace bloomfront
