#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "filter/bloom/options.h"
#include "filter/bloom/sizing.h"

namespace bloomfront {

// One stage of a chain: it holds the keys numbered from `first`, in the order of their arrival.
struct StagePlan {
  std::uint64_t first = 0;
  std::uint64_t capacity = 0;
  std::uint32_t share = 0;  // Which share of the chain's error it has; 0 is the largest.
  BloomShape shape;

  [[nodiscard]] std::uint64_t end() const { return first + capacity; }
  // How many of a chain's `keys` are in this stage.
  [[nodiscard]] std::uint64_t held(std::uint64_t keys) const {
    return keys <= first ? 0 : (keys < end() ? keys : end()) - first;
  }
  bool operator==(const StagePlan&) const = default;
};

struct StageStats {
  std::uint64_t capacity = 0;
  std::uint64_t keys = 0;
  Bytes bytes;
  std::uint32_t hashes = 0;
  double error_rate = 0;       // With `keys` keys.
  double full_error_rate = 0;  // With `capacity` keys.
};

struct ChainStats {
  std::vector<StageStats> stages;  // Oldest first.
  std::uint64_t keys = 0;
  std::uint64_t capacity = 0;
  Bytes bytes;       // Of the stages.
  Bytes peak_bytes;  // The most held so far, a fold's second copy included.
  std::uint64_t folds = 0;
  bool folding = false;
  double error_rate = 0;             // The chance that the next new key is taken as seen.
  double predicted_false_drops = 0;  // New keys taken as seen on the way here.
};

// The policy of a chain, without its bits. The stages depend on the options and the number of keys
// alone, so a plan, a replay, a crawl and a rebuild all arrive at the same ones.
class Growth {
 public:
  // Throws MemoryLimitError if the first stage does not fit. A chain that keeps no journal cannot
  // fold, and adds stages without end.
  explicit Growth(const FilterOptions& options, bool can_fold = true);

  [[nodiscard]] const std::vector<StagePlan>& stages() const { return stages_; }
  // The stage that replaces all but the newest at the next change, if a fold is under way.
  [[nodiscard]] const std::optional<StagePlan>& fold() const { return fold_; }
  // The stages serve up to this many keys; one more needs advance().
  [[nodiscard]] std::uint64_t next_change() const { return next_change_; }
  [[nodiscard]] Bytes bytes() const;
  [[nodiscard]] Bytes limit() const { return limit_; }

  // Both throw MemoryLimitError where the limit leaves no room for another key.
  void advance();
  void advance_to(std::uint64_t keys);

  // For a number of keys that the present stages serve.
  [[nodiscard]] ChainStats stats(std::uint64_t keys) const;

 private:
  [[nodiscard]] double share_of_error(std::uint32_t share) const;
  [[nodiscard]] StagePlan plan(std::uint64_t first, std::uint64_t capacity,
                               std::uint32_t share) const;
  [[nodiscard]] std::uint32_t free_share() const;
  [[nodiscard]] double false_drops_until(std::uint64_t keys) const;
  void grow();
  void rebuild_as_one(std::uint64_t wanted);

  FilterOptions options_;
  bool can_fold_;
  Bytes limit_;
  std::vector<StagePlan> stages_;
  std::optional<StagePlan> fold_;
  std::uint64_t last_change_ = 0;
  std::uint64_t next_change_ = 0;
  std::uint64_t folds_ = 0;
  Bytes peak_;
  double false_drops_ = 0;  // Up to last_change_.
};

struct Forecast {
  ChainStats chain;
  // Set when max_memory stops the chain, at this many keys. `chain` is then as without a limit.
  std::optional<std::uint64_t> stops_at;
};

// The chain after `keys` distinct keys, at most kMaxCapacity. Allocates no filter.
[[nodiscard]] Forecast forecast(const FilterOptions& options, std::uint64_t keys);

}  // namespace bloomfront
