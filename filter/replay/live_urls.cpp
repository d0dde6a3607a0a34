#include "filter/replay/live_urls.h"

#include <algorithm>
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

bool LiveUrls::collect_due(std::uint64_t time) {
  // Few enough to leave the size and the error rate of the smallest filter much as they are.
  constexpr std::size_t kMostOverdue = 256;
  if (next_due_ > time) return true;
  next_due_ = UINT64_MAX;
  for (auto& [lifetime, queue] : queues_) {
    const Entry* entry = queue.oldest.front();
    while (entry != nullptr && entry->due <= time && overdue_.size() < kMostOverdue) {
      overdue_.push_back(entry->url);
      maybe_overdue_[entry->url.low % maybe_overdue_.size()] = true;
      queue.oldest.pop();
      entry = queue.oldest.front();
    }
    if (entry != nullptr) next_due_ = std::min(next_due_, entry->due);
  }
  return next_due_ > time;
}

bool LiveUrls::is_overdue(Fingerprint url) const {
  return maybe_overdue_[url.low % maybe_overdue_.size()] &&
         std::find(overdue_.begin(), overdue_.end(), url) != overdue_.end();
}

std::span<const Fingerprint> LiveUrls::take_overdue() {
  taken_.swap(overdue_);
  overdue_.clear();
  for (const Fingerprint& url : taken_) maybe_overdue_[url.low % maybe_overdue_.size()] = false;
  size_ -= taken_.size();
  return taken_;
}

void LiveUrls::for_each(const std::function<void(Fingerprint)>& visit) const {
  for (const Fingerprint& url : overdue_) visit(url);
  for (const auto& [lifetime, queue] : queues_) {
    for (SpoolCursor<Entry> rest = queue.oldest; rest.front() != nullptr; rest.pop()) {
      visit(rest.front()->url);
    }
  }
}

}  // namespace bloomfront
