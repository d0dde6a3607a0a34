#include "filter/replay/repeat_cache.h"

#include <algorithm>
#include <numeric>

#include "filter/replay/look_ahead.h"

namespace bloomfront {

void RepeatCache::drop_known(std::vector<Fingerprint>& lines,
                             std::vector<std::uint32_t>& places) const {
  places.resize(lines.size());
  if (!in_use_) return std::iota(places.begin(), places.end(), 0);
  std::size_t count = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i + kLookAhead < lines.size()) __builtin_prefetch(&slot(lines[i + kLookAhead]));
    const Fingerprint line = lines[i];
    lines[count] = line;
    places[count] = i;
    count += std::atomic_ref(slot(line)).load(std::memory_order_relaxed) != line.high ? 1 : 0;
  }
  lines.resize(count);
}

void RepeatCache::note(std::span<const Fingerprint> lines, std::span<const std::uint8_t> admitted,
                       std::size_t block_size) {
  // A short input is done before the slots' memory would be cleared.
  constexpr std::uint64_t kLeastLines = 200'000;
  lines_ += block_size;
  const std::size_t fresh = std::count(admitted.begin(), admitted.end(), 1);
  in_use_ = lines_ > kLeastLines && fresh * 4 < block_size;
  if (!in_use_) return;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i + kLookAhead < lines.size()) __builtin_prefetch(&slot(lines[i + kLookAhead]), 1);
    if (admitted[i] != 0) continue;
    std::atomic_ref(slot(lines[i])).store(lines[i].high, std::memory_order_relaxed);
  }
}

}  // namespace bloomfront
