#include "filter/bloom/counting_filter.h"

#include <bit>

#include "filter/bloom/detail/probes.h"

namespace bloomfront {

CountingFilter::CountingFilter(std::uint64_t capacity, double error_rate)
    : shape_(counting_shape(capacity, error_rate)), pages_(shape_.bytes()) {}

template <typename Work>
auto CountingFilter::with_probe(const Work& work) const {
  return detail::with_blocked_probe<kCounterBits>(shape_, pages_.data<std::uint64_t>(), 0, work);
}

std::size_t CountingFilter::insert(std::span<const Fingerprint> keys,
                                   std::span<std::uint8_t> fresh) {
  return with_probe([&](const auto& probe) {
    const std::size_t count = detail::insert_each(probe, keys, fresh.data());
    keys_ += count;
    stuck_ += probe.stuck();
    return count;
  });
}

void CountingFilter::add(std::span<const Fingerprint> keys) {
  with_probe([&](const auto& probe) {
    detail::add_each(probe, keys);
    keys_ += keys.size();
    stuck_ += probe.stuck();
  });
}

void CountingFilter::remove(std::span<const Fingerprint> keys) {
  const std::uint64_t count =
      with_probe([&](const auto& probe) { return detail::remove_each(probe, keys); });
  keys_ -= std::min(keys_, count);  // A key on stuck counters can be removed without end.
}

void CountingFilter::may_contain(std::span<const Fingerprint> keys,
                                 std::span<std::uint8_t> found) const {
  with_probe([&](const auto& probe) { detail::find_screened(probe, keys, found.data()); });
}

FilterStats CountingFilter::stats() const {
  std::uint64_t set_counters = 0;
  for (std::uint64_t word : std::span(pages_.data<std::uint64_t>(), shape_.bits.count / 64)) {
    word |= word >> 2;
    set_counters += std::popcount((word | word >> 1) & 0x1111111111111111);
  }
  return {shape_.bits,  shape_.hashes, keys_,
          set_counters, stuck_,        shape_.error_rate(static_cast<double>(keys_))};
}

}  // namespace bloomfront
