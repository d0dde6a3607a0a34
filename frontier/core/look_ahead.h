#pragma once

#include <cstddef>
#include <cstdint>

#include "frontier/core/crawl_state.h"

namespace bloomfront {

// What a loop needs of each origin: an end of its queue, or an entry that was taken from it.
enum class Touches : std::uint8_t { kBack, kFront, kTaken };

// Among many origins, most of a URL's time would go to cache misses, one after another. Call this
// before each step of a loop over origins. `upcoming(n)` gives the origin n steps ahead, or
// kNoOrigin.
template <Touches kPart, typename Upcoming>
void look_ahead(const CrawlState& crawl, std::size_t step, const Upcoming& upcoming) {
  if (step % kPrefetchBurst != 0) return;
  const auto for_burst = [&](std::size_t bursts_ahead, const auto& visit) {
    for (std::size_t i = 0; i < kPrefetchBurst; ++i) {
      const OriginId id = upcoming(bursts_ahead * kPrefetchBurst + i);
      if (id != kNoOrigin) visit(id, crawl.queues[id]);
    }
  };
  for_burst(2, [&](OriginId id, const Origin& origin) {
    const auto* const bytes = reinterpret_cast<const char*>(&origin);
    for (std::size_t at = 0; at < sizeof origin; at += 64) prefetch(bytes + at);
    prefetch(bytes + sizeof origin - 1);
    crawl.queues.prefetch_page(id);
    crawl.politeness.prefetch_seat(id);
  });
  for_burst(1, [&](OriginId id, const Origin& origin) {
    prefetch(origin.name.data());
    if (kPart == Touches::kBack) {
      origin.ordinary.prefetch_back();
      crawl.queues.prefetch_tails(id);
    } else if (kPart == Touches::kFront) {
      origin.ordinary.prefetch_front();
    } else {
      if (!origin.taken.empty()) prefetch_short(origin.taken.data(), sizeof(Taken));
      crawl.politeness.prefetch_group(id);
      origin.ordinary.prefetch_front();  // Its visit goes on in this batch.
    }
  });
  if (kPart != Touches::kTaken) return;
  for_burst(0, [](OriginId, const Origin& origin) {
    if (origin.taken.empty()) return;
    const std::string& entry = origin.taken.front().entry;
    prefetch_short(entry.data(), entry.size());
  });
}

}  // namespace bloomfront
