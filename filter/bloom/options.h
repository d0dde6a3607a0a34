#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "filter/bloom/units.h"

namespace bloomfront {

enum class Layout : std::uint8_t { kBlocked, kClassic };

// The valid ranges, ends included.
inline constexpr std::uint64_t kMaxCapacity = 1'000'000'000'000'000;
inline constexpr double kMinErrorRate = 1e-15;
inline constexpr double kMaxErrorRate = 0.5;
inline constexpr double kMinGrowth = 1.05;
inline constexpr double kMaxGrowth = 16;
inline constexpr double kMinTightening = 0.1;
inline constexpr double kMaxTightening = 0.95;
inline constexpr std::uint32_t kMaxStages = 32;

// How a scalable filter starts and grows. `bloomfront plan` shows what other values cost.
struct FilterOptions {
  std::uint64_t capacity = 1'000'000;  // Keys in the first stage.
  double error_rate = 1e-9;            // For the whole chain, at any size.
  double growth = 1.25;                // Each stage multiplies the total capacity by this.
  double tightening = 0.6;             // Each share of the error is this times the last.
  std::uint32_t max_stages = 4;        // Past this many, the full stages are folded into one.
  Layout layout = Layout::kBlocked;
  std::optional<Bytes> max_memory;    // None: default_max_memory().
  std::optional<std::uint64_t> seed;  // For fingerprints. None: random_seed().
  bool operator==(const FilterOptions&) const = default;
};

// Throws std::invalid_argument, naming the first field that is out of range.
void validate(const FilterOptions& options);

// Half of what this process may use, by the machine's size, its control group and its rlimit.
[[nodiscard]] Bytes default_max_memory();
[[nodiscard]] Bytes memory_limit(const FilterOptions& options);
[[nodiscard]] std::uint64_t random_seed();

// A filter would pass max_memory. The message names the size, and the setting to raise.
class MemoryLimitError : public std::runtime_error {
 public:
  MemoryLimitError(std::uint64_t keys, Bytes needed, Bytes limit);
};

}  // namespace bloomfront
