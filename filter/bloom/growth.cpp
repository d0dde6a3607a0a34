#include "filter/bloom/growth.h"

#include <algorithm>
#include <cmath>

#include "filter/bloom/numeric.h"

namespace bloomfront {
namespace {

// Smaller stages would be mostly rounding.
constexpr std::uint64_t kLeastNewStage = 64;
// A fold of N keys takes effect N / this keys later. Folding a key takes about a twentieth of the
// time that a frontier spends on a new URL, so admission seldom has to wait.
constexpr std::uint64_t kFoldWindow = 16;

}  // namespace

Growth::Growth(const FilterOptions& options, bool can_fold)
    : options_(options), can_fold_(can_fold), limit_(memory_limit(options)) {
  validate(options);
  stages_.push_back(plan(0, options.capacity, 0));
  next_change_ = options.capacity;
  peak_ = bytes();
  if (peak_ > limit_) throw MemoryLimitError(0, peak_, limit_);
}

Bytes Growth::bytes() const {
  Bytes total;
  for (const StagePlan& stage : stages_) total.count += stage.shape.bytes().count;
  return total;
}

// No two stages have the same share, and the endless series sums to the target.
double Growth::share_of_error(std::uint32_t share) const {
  return options_.error_rate * (1 - options_.tightening) * std::pow(options_.tightening, share);
}

StagePlan Growth::plan(std::uint64_t first, std::uint64_t capacity, std::uint32_t share) const {
  return {first, capacity, share, bloom_shape(capacity, share_of_error(share), options_.layout)};
}

std::uint32_t Growth::free_share() const {
  std::uint32_t share = 0;
  const auto has_it = [&](const StagePlan& stage) { return stage.share == share; };
  while (std::any_of(stages_.begin(), stages_.end(), has_it)) ++share;
  return share;
}

void Growth::advance() {
  const std::uint64_t keys = next_change_;
  Growth next = *this;  // So that a throw changes nothing.
  next.false_drops_ = false_drops_until(keys);
  next.last_change_ = keys;
  if (fold_) {
    next.stages_ = {*fold_, stages_.back()};
    next.fold_.reset();
    next.next_change_ = stages_.back().end();
    ++next.folds_;
  }
  if (next.next_change_ == keys) next.grow();
  *this = std::move(next);
}

void Growth::advance_to(std::uint64_t keys) {
  while (next_change_ < keys) advance();
}

void Growth::grow() {
  const std::uint64_t keys = stages_.back().end();
  const std::uint64_t wanted =
      std::max(keys + kLeastNewStage,
               static_cast<std::uint64_t>(static_cast<double>(keys) * options_.growth));
  const StagePlan stage = plan(keys, wanted - keys, free_share());
  const Bytes needed{bytes().count + stage.shape.bytes().count};
  if (needed > limit_ && !can_fold_) throw MemoryLimitError(keys, needed, limit_);
  if (can_fold_ && (needed > limit_ || options_.max_stages == 1)) {
    rebuild_as_one(wanted);
    return;
  }
  stages_.push_back(stage);
  next_change_ = wanted;
  peak_ = std::max(peak_, needed);
  if (!can_fold_ || stages_.size() <= options_.max_stages) return;

  fold_ = plan(0, keys, 0);
  next_change_ = std::min(wanted, keys + keys / kFoldWindow + 1);
  // Where both copies do not fit, the same fold is done in place.
  const Bytes both{needed.count + fold_->shape.bytes().count};
  if (both <= limit_) peak_ = std::max(peak_, both);
}

// One stage wastes least, so it is how the last of the memory is used.
void Growth::rebuild_as_one(std::uint64_t wanted) {
  const std::uint64_t keys = stages_.back().end();
  const auto bytes_for = [&](std::uint64_t capacity) { return plan(0, capacity, 0).shape.bytes(); };
  const auto too_large = [&](std::uint64_t capacity) { return bytes_for(capacity) > limit_; };
  const std::uint64_t capacity =
      too_large(wanted) ? detail::least_where(keys, wanted, too_large) - 1 : wanted;
  // A rebuild that gains under 1% would only put off the stop.
  if (capacity <= keys + keys / 100) throw MemoryLimitError(keys, bytes_for(wanted), limit_);
  stages_ = {plan(0, capacity, 0)};
  next_change_ = capacity;
  peak_ = std::max(peak_, bytes());
  ++folds_;
}

double Growth::false_drops_until(std::uint64_t keys) const {
  const StagePlan& newest = stages_.back();
  double older = 0;
  for (const StagePlan& stage : stages_) {
    if (&stage == &newest) break;
    older += (1 - older) * stage.shape.error_rate(static_cast<double>(stage.capacity));
  }
  return false_drops_ + detail::false_drops_between(last_change_, keys, [&](double held) {
           return older +
                  (1 - older) * newest.shape.error_rate(held - static_cast<double>(newest.first));
         });
}

ChainStats Growth::stats(std::uint64_t keys) const {
  ChainStats stats{.keys = keys,
                   .capacity = stages_.back().end(),
                   .bytes = bytes(),
                   .peak_bytes = peak_,
                   .folds = folds_,
                   .folding = fold_.has_value(),
                   .predicted_false_drops = false_drops_until(keys)};
  for (const StagePlan& stage : stages_) {
    const double rate = stage.shape.error_rate(static_cast<double>(stage.held(keys)));
    stats.stages.push_back({stage.capacity, stage.held(keys), stage.shape.bytes(),
                            stage.shape.hashes, rate,
                            stage.shape.error_rate(static_cast<double>(stage.capacity))});
    stats.error_rate += (1 - stats.error_rate) * rate;
  }
  return stats;
}

Forecast forecast(const FilterOptions& options, std::uint64_t keys) {
  if (keys > kMaxCapacity) throw std::invalid_argument("a forecast covers at most 1e15 URLs");
  std::optional<Growth> growth;
  try {
    growth.emplace(options);
    growth->advance_to(keys);
    return {growth->stats(keys), std::nullopt};
  } catch (const MemoryLimitError&) {
    FilterOptions unlimited = options;
    unlimited.max_memory = Bytes{UINT64_MAX};
    return {forecast(unlimited, keys).chain, growth ? growth->next_change() : 0};
  }
}

}  // namespace bloomfront
