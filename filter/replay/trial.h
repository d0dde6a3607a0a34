#pragma once

#include <cstdint>
#include <vector>

#include "filter/bloom/file_journal.h"
#include "filter/replay/exact_truth.h"
#include "filter/replay/line_recall.h"
#include "filter/replay/live_urls.h"
#include "filter/replay/log_source.h"
#include "filter/replay/replay.h"
#include "filter/replay/time_order.h"

namespace bloomfront {

// What one trial knows of the URLs of one block, an entry each.
struct TrialBlock {
  std::vector<Fingerprint> fingerprints;
  std::vector<std::uint64_t> lifetimes;  // Empty without expiry rules.
  std::vector<std::uint8_t> expiring;
  std::vector<std::uint8_t> admitted;
  std::vector<std::uint16_t> periods;
};

// One gate beside its exact truth. Each block goes through hash(), admit() and record().
// Thread-safety: those three may overlap; admit() and record() each take the blocks in order.
class Trial {
 public:
  explicit Trial(const TrialOptions& options);

  void hash(const LogBlock& log, TrialBlock& block) const;
  void admit(TrialBlock& block);
  void record(const LogBlock& log, const TrialBlock& block);
  [[nodiscard]] TrialReport finish(const ReplayReport& report, const LogOptions& log_options,
                                   ProgressLine& progress);

 private:
  // With expiry the gate must wait for the end of the logs, which need not be in order of time.
  [[nodiscard]] bool timed() const { return !options_.expiry.rules.empty(); }
  void offer(TrialBlock& block);
  void end_period();
  void offer_in_time_order(std::uint64_t total, ProgressLine& progress);
  void offer_timed(const std::vector<Offer>& offers, TrialBlock& block);

  const TrialOptions& options_;
  FileJournal journal_;
  LiveUrls live_;
  Gate gate_;
  TrialReport report_;
  std::uint64_t offered_ = 0;
  std::uint64_t period_end_ = 1;

  ExactTruth truth_;
  TimeOrder order_;
  LineRecall lines_;
  std::vector<Fingerprint> recent_;
  std::uint64_t last_time_ = 0;
};

}  // namespace bloomfront
