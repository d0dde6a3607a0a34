#pragma once

#include <cstdint>

namespace bloomfront::detail {

// The least value in [low, high) at which `holds` has become true, or `high`.
template <typename Predicate>
std::uint64_t least_where(std::uint64_t low, std::uint64_t high, Predicate holds) {
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// The keys that are taken as seen while a filter fills from `from` keys to `to`, by Simpson's rule.
template <typename Rate>
double false_drops_between(std::uint64_t from, std::uint64_t to, Rate error_rate) {
  constexpr int kSteps = 32;
  const double step = static_cast<double>(to - from) / kSteps;
  double sum = 0;
  for (int i = 0; i <= kSteps; ++i) {
    const double rate = error_rate(static_cast<double>(from) + i * step);
    const int weight = i == 0 || i == kSteps ? 1 : 2 + 2 * (i % 2);
    sum += weight * rate / (1 - rate);  // A dropped key takes no place, so another is offered.
  }
  return sum * step / 3;
}

}  // namespace bloomfront::detail
