#pragma once

#include <vector>

#include "filter/bloom/journal.h"
#include "frontier/store/database.h"

namespace bloomfront {

// The chain's journal in Table::kJournal: one run of fingerprints a batch, under its first index.
class StoreJournal final : public Journal {
 public:
  explicit StoreJournal(Database& database) : database_(database) {}

  void append(std::span<const Fingerprint> fingerprints) override {
    pending_.insert(pending_.end(), fingerprints.begin(), fingerprints.end());
  }
  [[nodiscard]] std::uint64_t size() const override { return stored_ + pending_.size(); }
  [[nodiscard]] std::unique_ptr<Reader> read(std::uint64_t from, std::uint64_t to) override;

  void resume_at(std::uint64_t size) { stored_ = size; }
  [[nodiscard]] bool changed() const { return !pending_.empty(); }
  // Puts what was appended into the database's batch, which must then commit.
  void end_batch();

 private:
  Database& database_;
  std::uint64_t stored_ = 0;
  std::vector<Fingerprint> pending_;
};

}  // namespace bloomfront
