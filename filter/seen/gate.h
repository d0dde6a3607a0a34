#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "filter/bloom/growth.h"
#include "filter/bloom/journal.h"
#include "filter/bloom/snapshot.h"
#include "filter/seen/expiry_log.h"
#include "filter/seen/options.h"

namespace bloomfront {

class ExpiringSet;
class LifetimeRules;

struct GateStats {
  ChainStats chain;
  ExpiringStats expiring;
  Bytes bytes;                       // Of both.
  double error_rate = 0;             // The larger of the two: a URL meets only one filter.
  double predicted_false_drops = 0;  // Of both.
};

// What a gate is derived from. Journal and log must outlive it.
struct GateSources {
  Journal& journal;
  ExpiryLog* expiry_log = nullptr;  // Needed as soon as a URL is offered as expiring.
  std::filesystem::path snapshot;   // Empty: none is read or written.
  RebuildProgress progress;         // Called only while the gate opens.
};

// Decides which URLs are new. It never admits a live URL twice, and takes a new one as seen less
// often than the error rate. Its answers do not depend on how URLs are split into batches.
// Thread-safety: one thread, but for seed(), fingerprint() and lifetime(), which any may call.
class Gate {
 public:
  // Loads the snapshot and the journal's tail, or rebuilds from the journal; opening() says which.
  // With a journal that is not empty, `filter.seed` must be the seed of its fingerprints.
  // Throws std::invalid_argument for bad options, and MemoryLimitError.
  Gate(const FilterOptions& filter, const ExpiryOptions& expiry, const GateSources& sources);
  ~Gate();

  [[nodiscard]] const Opening& opening() const;
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] Fingerprint fingerprint(std::string_view key) const {
    return fingerprint_of(key, seed_);
  }

  // From the first rule that matches; none for a URL that is kept for good.
  [[nodiscard]] std::optional<std::chrono::milliseconds> lifetime(std::string_view url) const {
    return rules_ ? match_rules(url) : std::nullopt;
  }

  // Sets admitted[i] to 1 for each URL that is certainly new, else to 0, and records it in the
  // journal, or in the expiry log if expiring[i] is not 0. An empty `expiring` means none is.
  // Returns how many were admitted. Batches of a few hundred or more are the fastest.
  // On MemoryLimitError, `admitted` marks exactly the URLs that were recorded. After any exception
  // the gate takes no more snapshots, as its owner may discard the batch.
  std::size_t admit(std::span<const Fingerprint> urls, std::span<const std::uint8_t> expiring,
                    std::span<std::uint8_t> admitted);

  // Forgets live expiring URLs, each once. The caller has just removed them from the expiry log.
  void expire(std::span<const Fingerprint> urls);
  // Offers live expiring URLs again as if they had expired. All stay live, in the log too.
  void renew(std::span<const Fingerprint> urls, std::span<std::uint8_t> admitted);

  [[nodiscard]] bool may_contain(Fingerprint url, bool expiring = false) const;
  // Takes some tens of microseconds, whatever the size.
  [[nodiscard]] GateStats stats() const;

  // Whether a snapshot would now spare a restart enough work to be worth writing.
  [[nodiscard]] bool snapshot_due() const;
  // One at a time. The writer must not outlive the gate.
  [[nodiscard]] std::unique_ptr<SnapshotWriter> begin_snapshot();

 private:
  [[nodiscard]] std::optional<std::chrono::milliseconds> match_rules(std::string_view url) const;
  ExpiringSet& expiring();
  std::size_t admit_kind(std::span<const Fingerprint> urls, std::span<const std::uint8_t> flags,
                         bool wanted, std::span<std::uint8_t> admitted);

  std::uint64_t seed_;
  std::filesystem::path snapshot_;
  std::unique_ptr<LifetimeRules> rules_;
  std::unique_ptr<ScalableFilter> chain_;
  std::unique_ptr<ExpiringSet> expiring_;
  // Room for admit_kind(), kept between batches.
  std::vector<Fingerprint> chosen_;
  std::vector<std::size_t> places_;
  std::vector<std::uint8_t> fresh_;
};

}  // namespace bloomfront
