#include "filter/replay/fitted_gate.h"

#include <algorithm>
#include <bit>

namespace bloomfront {
namespace {

// Enough lines to tell what share is new, in a filter that stays in the cache.
constexpr std::uint64_t kFirstRoom = 250'000;
constexpr std::uint64_t kLeastRoom = 1000;

}  // namespace

void FittedGate::admit(std::span<const Fingerprint> lines, std::size_t block_size,
                       std::optional<std::uint64_t> expected_lines,
                       std::span<std::uint8_t> admitted) {
  const std::uint64_t needed = sources_.journal.size() + lines.size();
  if (fit_ && (!gate_ || needed > filter_.capacity)) refit(needed, room_to_add(expected_lines));
  if (!gate_) gate_.emplace(filter_, ExpiryOptions{}, sources_);
  const std::size_t fresh = gate_->admit(lines, {}, admitted);
  latest_new_share_ = static_cast<double>(fresh) / static_cast<double>(block_size);
  lines_ += block_size;
}

std::uint64_t FittedGate::room_to_add(std::optional<std::uint64_t> expected_lines) const {
  if (lines_ == 0) return std::clamp(expected_lines.value_or(kFirstRoom), kLeastRoom, kFirstRoom);
  const std::uint64_t keys = sources_.journal.size();
  // Each rebuild reads every key, so each must add a fixed share at least.
  const std::uint64_t least = keys / 2;
  const std::uint64_t blind_step = sources_.snapshot.empty() ? 2 * keys : least;
  if (!expected_lines) return blind_step;
  const double new_share = static_cast<double>(keys - remembered_) / static_cast<double>(lines_);
  const auto lines_left = static_cast<double>(*expected_lines - std::min(*expected_lines, lines_));
  const auto estimate = std::max(least, static_cast<std::uint64_t>(1.1 * new_share * lines_left));
  // Where new lines are getting rarer, as in a log of visitors, the estimate is far too high.
  return latest_new_share_ < 0.8 * new_share ? std::min(estimate, blind_step) : estimate;
}

void FittedGate::refit(std::uint64_t needed, std::uint64_t room) {
  FilterOptions fitted = filter_;
  fitted.capacity = needed + room;
  // A snapshot serves only while the capacity stays the same.
  if (!sources_.snapshot.empty()) fitted.capacity = std::bit_ceil(fitted.capacity);
  while (fitted.capacity > kLeastRoom && forecast(fitted, 1).stops_at) {
    fitted.capacity -= fitted.capacity / 8;
    fit_ = false;
  }
  if (gate_ && fitted.capacity < needed) return;
  filter_ = fitted;
  gate_.reset();
}

}  // namespace bloomfront
