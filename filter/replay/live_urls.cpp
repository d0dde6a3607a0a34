#include "filter/replay/live_urls.h"

#include <stdexcept>

namespace bloomfront {

void LiveUrls::add(Fingerprint fingerprint) {
  // The gate admits in order, and nothing expires within a batch, so it is the next such offer.
  const auto offer = std::find_if(expected_.begin(), expected_.end(), [&](const Offer& candidate) {
    return candidate.url == fingerprint && candidate.lifetime != 0;
  });
  if (offer == expected_.end()) throw std::logic_error("the gate admitted a URL out of order");
  const Entry entry{fingerprint, offer->time + offer->lifetime};
  queues_[offer->lifetime].spool.append(&entry, sizeof entry);
  expected_ = {offer + 1, expected_.end()};
  next_due_ = std::min(next_due_, entry.due);
  ++size_;
}

std::span<const Fingerprint> LiveUrls::take_due(std::uint64_t time) {
  constexpr std::size_t kMostTaken = 4096;
  taken_.clear();
  next_due_ = UINT64_MAX;
  for (auto& [lifetime, queue] : queues_) {
    const Entry* entry = queue.oldest.front();
    while (entry != nullptr && entry->due <= time && taken_.size() < kMostTaken) {
      taken_.push_back(entry->url);
      queue.oldest.pop();
      entry = queue.oldest.front();
    }
    if (entry != nullptr) next_due_ = std::min(next_due_, entry->due);
  }
  size_ -= taken_.size();
  return taken_;
}

void LiveUrls::for_each(const std::function<void(Fingerprint)>& visit) const {
  for (const auto& [lifetime, queue] : queues_) {
    for (SpoolCursor<Entry> rest = queue.oldest; rest.front() != nullptr; rest.pop()) {
      visit(rest.front()->url);
    }
  }
}

}  // namespace bloomfront
