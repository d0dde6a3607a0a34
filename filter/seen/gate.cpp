#include "filter/seen/gate.h"

#include <algorithm>
#include <stdexcept>

#include "filter/bloom/scalable_filter.h"
#include "filter/seen/expiring_set.h"
#include "filter/seen/lifetime_rules.h"

namespace bloomfront {

Gate::Gate(const FilterOptions& filter, const ExpiryOptions& expiry, const GateSources& sources)
    : seed_(filter.seed ? *filter.seed : random_seed()), snapshot_(sources.snapshot) {
  if (!filter.seed && sources.journal.size() > 0) {
    throw std::logic_error("a gate needs the seed of the journal's fingerprints");
  }
  if (!expiry.rules.empty()) rules_ = std::make_unique<LifetimeRules>(expiry.rules);
  FilterOptions seeded = filter;
  seeded.seed = seed_;
  chain_ = std::make_unique<ScalableFilter>(seeded, sources.journal, snapshot_, sources.progress);
  if (sources.expiry_log != nullptr) {
    expiring_ = std::make_unique<ExpiringSet>(
        ExpiringPolicy{filter.error_rate, expiry.filter}, *sources.expiry_log,
        [chain = chain_.get()](Bytes bytes) { chain->reserve(bytes); });
  }
}

Gate::~Gate() = default;

const Opening& Gate::opening() const { return chain_->opening(); }

std::optional<std::chrono::milliseconds> Gate::match_rules(std::string_view url) const {
  return rules_->lifetime(url);
}

ExpiringSet& Gate::expiring() {
  if (!expiring_) throw std::logic_error("a gate without an expiry log takes no expiring URLs");
  return *expiring_;
}

// Admits those of `urls` whose flag is as `wanted`, and puts the answers in their places.
std::size_t Gate::admit_kind(std::span<const Fingerprint> urls, std::span<const std::uint8_t> flags,
                             bool wanted, std::span<std::uint8_t> admitted) {
  chosen_.resize(std::max(chosen_.size(), urls.size()));
  places_.resize(chosen_.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < urls.size(); ++i) {
    chosen_[count] = urls[i];
    places_[count] = i;
    count += (flags[i] != 0) == wanted;
  }
  fresh_.assign(count, 0);
  const auto hand_back = [&] {
    for (std::size_t i = 0; i < count; ++i) admitted[places_[i]] = fresh_[i];
  };
  try {
    const auto keys = std::span(chosen_).first(count);
    const std::size_t total =
        wanted ? expiring().insert(keys, fresh_) : chain_->insert(keys, fresh_);
    hand_back();
    return total;
  } catch (...) {
    hand_back();
    chain_->forbid_snapshots();
    throw;
  }
}

std::size_t Gate::admit(std::span<const Fingerprint> urls, std::span<const std::uint8_t> expiring,
                        std::span<std::uint8_t> admitted) {
  if (std::all_of(expiring.begin(), expiring.end(), [](std::uint8_t flag) { return flag == 0; })) {
    return chain_->insert(urls, admitted);
  }
  std::fill_n(admitted.begin(), urls.size(), 0);
  const std::size_t kept = admit_kind(urls, expiring, false, admitted);
  return kept + admit_kind(urls, expiring, true, admitted);
}

void Gate::expire(std::span<const Fingerprint> urls) {
  if (!urls.empty()) expiring().remove(urls);
}

void Gate::renew(std::span<const Fingerprint> urls, std::span<std::uint8_t> admitted) {
  if (!urls.empty()) expiring().renew(urls, admitted);
}

bool Gate::may_contain(Fingerprint url, bool expiring) const {
  return expiring ? expiring_ && expiring_->may_contain(url) : chain_->may_contain(url);
}

GateStats Gate::stats() const {
  GateStats stats{.chain = chain_->chain_stats()};
  if (expiring_) stats.expiring = expiring_->stats();
  stats.bytes = Bytes{stats.chain.bytes.count + stats.expiring.bytes.count};
  stats.error_rate = std::max(stats.chain.error_rate, stats.expiring.error_rate);
  stats.predicted_false_drops =
      stats.chain.predicted_false_drops + stats.expiring.predicted_false_drops;
  return stats;
}

bool Gate::snapshot_due() const { return !snapshot_.empty() && chain_->snapshot_due(); }

std::unique_ptr<SnapshotWriter> Gate::begin_snapshot() {
  if (snapshot_.empty()) throw std::logic_error("the gate was given no path for snapshots");
  return std::make_unique<SnapshotWriter>(*chain_, snapshot_);
}

}  // namespace bloomfront
