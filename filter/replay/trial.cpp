#include "filter/replay/trial.h"

#include <fmt/core.h>

#include <utility>

#include "filter/replay/look_ahead.h"

namespace bloomfront {
namespace {

constexpr std::size_t kRecentUrls = 1 << 13;
constexpr std::size_t kTimedBatch = 256;

}  // namespace

Trial::Trial(const TrialOptions& options)
    : options_(options),
      gate_(options.filter, options.expiry, {.journal = journal_, .expiry_log = &live_}),
      report_{.name = options.name, .filter = options.filter, .expires = timed()},
      recent_(kRecentUrls) {
  report_.filter.seed = gate_.seed();
}

void Trial::hash(const LogBlock& log, TrialBlock& block) const {
  block.fingerprints.resize(log.urls.size());
  block.lifetimes.clear();
  std::string scratch;
  for (std::size_t i = 0; i < log.urls.size(); ++i) {
    const std::string_view key = dedup_key(log.urls[i], options_.rules, scratch);
    block.fingerprints[i] = gate_.fingerprint(key);
    if (!timed()) continue;
    const std::optional<std::chrono::milliseconds> lifetime = gate_.lifetime(key);
    block.lifetimes.push_back(lifetime ? std::max<std::int64_t>(lifetime->count(), 1) : 0);
  }
}

void Trial::admit(TrialBlock& block) {
  if (!timed()) offer(block);
}

void Trial::offer(TrialBlock& block) {
  const std::size_t size = block.fingerprints.size();
  block.admitted.resize(size);
  block.periods.resize(size);
  for (std::size_t done = 0; done < size;) {
    const std::size_t count = std::min<std::uint64_t>(size - done, period_end_ - offered_);
    const std::span expiring = block.expiring;
    report_.admitted += gate_.admit(std::span(block.fingerprints).subspan(done, count),
                                    expiring.empty() ? expiring : expiring.subspan(done, count),
                                    std::span(block.admitted).subspan(done, count));
    std::fill_n(&block.periods[done], count, report_.history.size());
    done += count;
    offered_ += count;
    if (offered_ == period_end_) end_period();
  }
}

// Periods grow by a fixed share, so a log of any length has some hundreds of them.
void Trial::end_period() {
  report_.gate = gate_.stats();
  const GateStats& now = report_.gate;
  report_.history.push_back({.predicted_false_drops = now.predicted_false_drops,
                             .error_rate = now.error_rate,
                             .bytes = now.bytes});
  report_.peak_bytes =
      std::max(report_.peak_bytes, Bytes{now.chain.peak_bytes.count + now.expiring.bytes.count});
  period_end_ = offered_ + 1 + offered_ / 50;
}

void Trial::record(const LogBlock& log, const TrialBlock& block) {
  for (std::size_t i = 0; i < block.fingerprints.size(); ++i) {
    const Fingerprint url = block.fingerprints[i];
    if (timed()) {
      if (const auto& time = log.batch.records[i].time)
        last_time_ = time->time_since_epoch().count();
      order_.add({url, last_time_, block.lifetimes[i], lines_.mark(log, i)});
      continue;
    }
    if (i + kLookAhead < block.fingerprints.size()) {
      __builtin_prefetch(&recent_[block.fingerprints[i + kLookAhead].low % kRecentUrls]);
    }
    // Refusing a URL again changes no count, and popular URLs are most of a real log.
    const bool admitted = block.admitted[i] != 0;
    if (std::exchange(recent_[url.low % kRecentUrls], url) == url && !admitted) continue;
    truth_.add(
        {url, 0, block.periods[i], admitted, admitted ? Sighting::kForever : lines_.mark(log, i)});
  }
}

// The gate is fast only on batches, and URLs fall due all the time. So one that is due stays in the
// filter until the batch ends, which it does at once if that very URL is offered.
void Trial::offer_in_time_order(std::uint64_t total, ProgressLine& progress) {
  std::vector<Offer> batch;
  TrialBlock block;
  std::uint64_t batch_end = UINT64_MAX;  // When a URL of the batch itself could fall due.
  const auto end_batch = [&](std::uint64_t time) {
    offer_timed(batch, block);
    batch.clear();
    batch_end = UINT64_MAX;
    do {
      gate_.expire(live_.take_overdue());
    } while (!live_.collect_due(time));
    gate_.expire(live_.take_overdue());
    progress.update([&] { return fmt::format("replayed {}% by time", offered_ * 100 / total); });
  };
  order_.for_each([&](const Offer& next) {
    if (next.time >= batch_end || batch.size() == kTimedBatch || !live_.collect_due(next.time) ||
        live_.is_overdue(next.url)) {
      end_batch(next.time);
    }
    if (next.lifetime != 0) batch_end = std::min(batch_end, next.time + next.lifetime);
    batch.push_back(next);
  });
  if (!batch.empty()) end_batch(batch.back().time);
}

void Trial::offer_timed(const std::vector<Offer>& offers, TrialBlock& block) {
  block.fingerprints.clear();
  block.expiring.clear();
  for (const Offer& next : offers) {
    block.fingerprints.push_back(next.url);
    block.expiring.push_back(next.lifetime != 0);
  }
  live_.expect(offers);
  offer(block);
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const Offer& next = offers[i];
    const bool admitted = block.admitted[i] != 0;
    const std::uint64_t due = next.lifetime != 0 ? next.time + next.lifetime : Sighting::kForever;
    truth_.add({next.url, next.time, block.periods[i], admitted, admitted ? due : next.line});
  }
}

TrialReport Trial::finish(const ReplayReport& report, const LogOptions& log_options,
                          ProgressLine& progress) {
  if (timed()) offer_in_time_order(report.urls, progress);
  end_period();
  Verdict verdict = truth_.judge(progress);
  verdict.periods.resize(report_.history.size());
  for (std::size_t i = 0; i < verdict.periods.size(); ++i) {
    report_.history[i].distinct = report_.distinct += verdict.periods[i].distinct;
    report_.false_drops += verdict.periods[i].false_drops;
    report_.admitted_late += verdict.periods[i].admitted_late;
    report_.history[i].refused = report_.false_drops + report_.admitted_late;
  }
  report_.false_admits = verdict.false_admits;
  report_.readmitted = verdict.readmitted;
  report_.dropped = lines_.recall(verdict.dropped, report.files, log_options);
  return std::move(report_);
}

}  // namespace bloomfront
