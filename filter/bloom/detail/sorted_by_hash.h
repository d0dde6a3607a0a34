#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace bloomfront::detail {

// Puts item_at(0), item_at(1), ... into `sorted`, by their uniform 64-bit `hash`; equal ones keep
// their order. One pass deals them into runs that fit the cache, and a second all but sorts each
// run.
template <typename Item, typename ItemAt>
void sort_by_hash(std::span<Item> sorted, ItemAt item_at) {
  std::vector<std::size_t> ends;
  const auto deal = [&](std::span<Item> out, int skip, int bits, auto at) {
    const auto pile = [=](const Item& item) { return item.hash << skip >> (64 - bits); };
    ends.assign((std::size_t{1} << bits) + 1, 0);
    for (std::size_t i = 0; i < out.size(); ++i) ++ends[pile(at(i)) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (std::size_t i = 0; i < out.size(); ++i) {
      const Item item = at(i);
      out[ends[pile(item)]++] = item;
    }
  };
  const int run_bits = std::max<int>(1, std::bit_width(sorted.size() / 16384));
  deal(sorted, 0, run_bits, item_at);
  std::vector<Item> copy;
  std::size_t start = 0;
  for (const std::size_t end : std::vector(ends)) {
    const std::span<Item> run = sorted.subspan(start, end - start);
    start = end;
    copy.assign(run.begin(), run.end());
    deal(run, run_bits, std::bit_width(run.size()) + 1, [&](std::size_t i) { return copy[i]; });
    for (std::size_t i = 1; i < run.size(); ++i) {
      for (std::size_t j = i; j > 0 && run[j].hash < run[j - 1].hash; --j) {
        std::swap(run[j], run[j - 1]);
      }
    }
  }
}

}  // namespace bloomfront::detail
