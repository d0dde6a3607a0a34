#include "filter/replay/fitted_gate.h"

#include <algorithm>
#include <bit>

namespace bloomfront {
namespace {

// Enough lines to tell what share is new, in a filter that stays in the cache.
constexpr std::uint64_t kFirstRoom = 250'000;
constexpr std::uint64_t kLeastRoom = 1000;

}  // namespace

void FittedGate::admit(std::span<const Fingerprint> lines,
                       std::optional<std::uint64_t> expected_lines,
                       std::span<std::uint8_t> admitted) {
  const std::uint64_t needed = sources_.journal.size() + lines.size();
  if (fit_ && (!gate_ || needed > filter_.capacity)) refit(needed, room_to_add(expected_lines));
  if (!gate_) gate_.emplace(filter_, ExpiryOptions{}, sources_);
  gate_->admit(lines, {}, admitted);
  lines_ += lines.size();
}

std::uint64_t FittedGate::room_to_add(std::optional<std::uint64_t> expected_lines) const {
  if (lines_ == 0) return std::clamp(expected_lines.value_or(kFirstRoom), kLeastRoom, kFirstRoom);
  const std::uint64_t keys = sources_.journal.size();
  // Each rebuild reads every key, so each must add a fixed share at least.
  if (!expected_lines) return sources_.snapshot.empty() ? 2 * keys : keys / 2;
  const double new_share = static_cast<double>(keys - remembered_) / static_cast<double>(lines_);
  const auto lines_left = static_cast<double>(*expected_lines - std::min(*expected_lines, lines_));
  return std::max(keys / 2, static_cast<std::uint64_t>(1.1 * new_share * lines_left));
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
