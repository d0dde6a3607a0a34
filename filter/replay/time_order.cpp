#include "filter/replay/time_order.h"

#include <queue>
#include <tuple>

namespace bloomfront {
namespace {

constexpr auto kEarlier = [](const Offer& left, const Offer& right) {
  return std::tie(left.time, left.line) < std::tie(right.time, right.line);
};

}  // namespace

void TimeOrder::add(const Offer& offer) {
  newest_.push_back(offer);
  if (newest_.size() == most_in_memory_) spill();
}

void TimeOrder::spill() {
  if (newest_.empty()) return;
  if (!std::is_sorted(newest_.begin(), newest_.end(), kEarlier)) {
    std::sort(newest_.begin(), newest_.end(), kEarlier);
  }
  // A log that is in order already makes one long run.
  if (run_starts_.empty() || kEarlier(newest_.front(), last_spilled_)) {
    run_starts_.push_back(spool_.size());
  }
  spool_.append(std::span(newest_));
  last_spilled_ = newest_.back();
  newest_.clear();
}

void TimeOrder::for_each(const std::function<void(const Offer&)>& visit) {
  spill();
  newest_.shrink_to_fit();
  using Run = SpoolCursor<Offer>;
  std::vector<Run> runs;
  runs.reserve(run_starts_.size());
  for (std::size_t i = 0; i < run_starts_.size(); ++i) {
    const bool is_last = i + 1 == run_starts_.size();
    runs.emplace_back(spool_, run_starts_[i], is_last ? spool_.size() : run_starts_[i + 1]);
  }
  const auto later = [](Run* left, Run* right) {
    return kEarlier(*right->front(), *left->front());
  };
  std::priority_queue<Run*, std::vector<Run*>, decltype(later)> waiting(later);
  for (Run& run : runs) waiting.push(&run);
  while (!waiting.empty()) {
    Run* run = waiting.top();
    waiting.pop();
    do {
      visit(*run->front());
      run->pop();
    } while (run->front() != nullptr && (waiting.empty() || !later(run, waiting.top())));
    if (run->front() != nullptr) waiting.push(run);
  }
}

}  // namespace bloomfront
