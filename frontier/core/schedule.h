#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "filter/seen/expiry_log.h"
#include "filter/seen/gate.h"
#include "filter/url/dedup_key.h"
#include "frontier/core/entry.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// The exact expiry log. Table::kExpiring holds each live URL's fingerprint from its admission, and
// Table::kDue holds the URLs whose fetch has ended, in the order in which they expire.
class Schedule final : public ExpiryLog {
 public:
  using Revisit = std::function<void(std::string_view origin, const Entry& entry)>;

  // Unless `keep_running`, only what is due at `now` will expire.
  Schedule(const ExpiryOptions& options, const KeyRules& key_rules, bool keep_running,
           Storage& storage, WallTime now);

  void add(Fingerprint fingerprint) override;
  [[nodiscard]] std::uint64_t size() const override { return live_; }
  void for_each(const std::function<void(Fingerprint)>& visit) const override;

  // Starts the lifetime of an expiring entry that has ended. Without `revisit` it will wait to be
  // linked again.
  void start_lifetime(Gate& gate, std::string_view origin, const Entry& entry, bool revisit,
                      WallTime now);
  // Does a few milliseconds of what is due: follows changed rules, then expires URLs.
  void advance(Gate& gate, WallTime now, const Revisit& revisit);
  // When advance() next has something to do.
  [[nodiscard]] std::optional<WallTime> next_due() const;

  [[nodiscard]] std::uint64_t scheduled() const { return scheduled_; }
  // Nothing while the URL is queued or not live.
  [[nodiscard]] std::optional<WallTime> due(Fingerprint fingerprint) const;

  void end_batch();

 private:
  struct Item {
    std::string_view origin;
    std::string_view entry;
    WallTime ended;
    bool revisit;
  };
  struct Identity {
    Fingerprint fingerprint;
    std::optional<Millis> lifetime;
  };

  WallTime tick(WallTime wall);
  Identity identify(const Gate& gate, const Item& item);
  void file(Gate& gate, const Item& item);
  void forget(Gate& gate, std::span<const Fingerprint> fingerprints);
  void follow_new_rules(Gate& gate);
  void expire(Gate& gate, WallTime now, const Revisit& revisit);
  // Takes the items out of a stored record.
  void unfile(std::string_view key, std::string_view record, std::vector<Item>& items);

  ExpiryOptions options_;
  KeyRules key_rules_;
  Storage& storage_;

  std::uint64_t live_ = 0;
  std::uint64_t scheduled_ = 0;
  std::string rules_;              // As last stored.
  std::uint64_t rules_batch_ = 0;  // Records of earlier batches follow other rules.
  bool following_rules_ = false;
  WallTime clock_{};  // Never goes back.
  Millis offset_{};   // How far that has put it ahead of the wall clock.

  WallTime cutoff_ = WallTime::max();
  std::string cursor_;  // A scan from here meets no deleted keys.
  std::optional<WallTime> first_due_;
  bool changed_ = false;
  // This batch's changes: a due time, the epoch for a queued URL, nothing for a removed one.
  absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, std::optional<WallTime>> pending_;
  std::map<WallTime, std::string> filed_;
  std::string url_;
  std::string url_scratch_;
  std::string key_scratch_;
};

}  // namespace bloomfront
