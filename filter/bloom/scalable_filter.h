#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "filter/bloom/filter.h"
#include "filter/bloom/growth.h"
#include "filter/bloom/journal.h"
#include "filter/bloom/snapshot.h"
#include "filter/bloom/stage.h"

namespace bloomfront {

// A chain of Bloom filters that grows with its keys, and stays under its error rate at any size.
// Its answers depend on the options and the order of the keys, never on batches or timing.
// At max_memory, insert() throws MemoryLimitError; `fresh` then marks exactly the keys that went
// in, and the filter still answers.
class ScalableFilter final : public Filter {
 public:
  // Without a journal it cannot fold, and each look-up meets every stage: choose a growth of 2
  // or 4.
  explicit ScalableFilter(const FilterOptions& options);
  // Holds the keys of `journal`, which must outlive it, and appends new ones. It takes what it can
  // from `snapshot`, and deletes one that it cannot use.
  ScalableFilter(const FilterOptions& options, Journal& journal,
                 const std::filesystem::path& snapshot = {}, const RebuildProgress& progress = {});

  using Filter::insert;
  using Filter::may_contain;
  std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) override;
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const override;

  [[nodiscard]] std::uint64_t keys() const override { return keys_; }
  [[nodiscard]] FilterStats stats() const override;
  // Reads none of the bits.
  [[nodiscard]] ChainStats chain_stats() const { return growth_.stats(keys_); }
  [[nodiscard]] const Opening& opening() const { return opening_; }
  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

  // Leaves this much of max_memory to something else from now on, or throws MemoryLimitError.
  void reserve(Bytes reserved);

  // Whether a snapshot would now spare the next opening enough work to be worth writing.
  [[nodiscard]] bool snapshot_due() const;
  // For when keys that went in may never reach the journal's disk. A failed insert() calls it.
  void forbid_snapshots() { snapshots_forbidden_ = true; }

 private:
  friend class SnapshotWriter;

  std::size_t insert_piece(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh);
  void record(std::span<const Fingerprint> keys);
  void grow();
  void require_room(Bytes stages, Bytes reserved) const;
  [[nodiscard]] bool fold_fits() const;
  std::uint64_t follow_plan(const RebuildProgress& progress);

  Growth growth_;
  std::uint64_t seed_;
  Journal* journal_ = nullptr;
  std::uint64_t keys_ = 0;
  Bytes reserved_;
  Pages::Use use_ = Pages::Use::kDense;
  std::vector<Stage> stages_;
  std::unique_ptr<BackgroundFold> fold_;
  Opening opening_;
  SavedChain saved_;
  bool snapshots_forbidden_ = false;
};

}  // namespace bloomfront
