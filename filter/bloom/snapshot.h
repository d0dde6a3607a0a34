#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "filter/bloom/growth.h"

namespace bloomfront {

class CheckedWriter;
class ScalableFilter;
struct Stage;

// Where a chain's bits came from when it was opened.
struct Opening {
  enum class Snapshot : std::uint8_t { kLoaded, kMissing, kDamaged, kAhead, kOtherOptions };
  Snapshot snapshot = Snapshot::kMissing;
  std::uint64_t replayed = 0;  // Keys read from the journal.
  // One line for the user. Empty when nothing is amiss: a small filter has no snapshot.
  std::string message;
};

// What a snapshot holds for certain: these stages, up to this many keys.
struct SavedChain {
  std::vector<StagePlan> stages;
  std::uint64_t keys = 0;
};

struct LoadedSnapshot {
  Opening opening;
  SavedChain saved;
  std::vector<Stage> stages;
};

// Those of the `wanted` stages that the snapshot has. One that cannot be used is deleted.
[[nodiscard]] LoadedSnapshot load_snapshot(const std::filesystem::path& path,
                                           const FilterOptions& options,
                                           const std::vector<StagePlan>& wanted,
                                           std::uint64_t journal_size);

// Saves a chain a piece at a time, while keys are inserted between the pieces. Call step() until
// it returns true, then sync(), then publish(). Dropping the writer abandons the snapshot.
class SnapshotWriter {
 public:
  SnapshotWriter(ScalableFilter& chain, std::filesystem::path path);
  ~SnapshotWriter();

  // On the chain's thread. Starts again by itself if a fold has replaced the stages.
  bool step(Bytes at_most = Bytes{4 << 20});
  // Waits for the disk. It does not touch the chain, so another thread may call it.
  void sync();
  // On the chain's thread, once the journal is durable up to the last step. Syncs if need be.
  // Throws std::logic_error if an insert has failed, since its keys may never be stored.
  void publish();

 private:
  void start();

  ScalableFilter& chain_;
  std::filesystem::path path_;
  std::unique_ptr<CheckedWriter> file_;
  SavedChain saving_;
  std::size_t stage_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace bloomfront
