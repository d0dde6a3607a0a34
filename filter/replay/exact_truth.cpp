#include "filter/replay/exact_truth.h"

#include <absl/container/flat_hash_map.h>

#include "filter/replay/block_pipeline.h"
#include "filter/replay/look_ahead.h"

namespace bloomfront {
namespace {

struct UrlHistory {
  std::uint64_t live_until : 63 = 0;
  std::uint64_t dropped : 1 = 0;
};

constexpr std::uint64_t kLiveForGood = INT64_MAX;

// True if this is the URL's first false drop.
bool check(const Sighting& sighting, UrlHistory& history, Verdict& verdict) {
  const bool live = sighting.time < history.live_until;
  if (sighting.admitted) {
    verdict.false_admits += live;
    verdict.readmitted += !live && history.live_until != 0;
    history.live_until = std::min(sighting.detail, kLiveForGood);
    return false;
  }
  if (live || history.dropped) return false;
  history.dropped = 1;
  return true;
}

}  // namespace

void Verdict::add(const Verdict& other) {
  periods.resize(std::max(periods.size(), other.periods.size()));
  for (std::size_t i = 0; i < other.periods.size(); ++i) {
    periods[i].distinct += other.periods[i].distinct;
    periods[i].false_drops += other.periods[i].false_drops;
    periods[i].admitted_late += other.periods[i].admitted_late;
  }
  false_admits += other.false_admits;
  readmitted += other.readmitted;
  dropped.insert(dropped.end(), other.dropped.begin(), other.dropped.end());
  std::sort(dropped.begin(), dropped.end());
  dropped.resize(std::min(dropped.size(), kExamples));
}

void ExactTruth::spill(Part& part) {
  part.chunks.push_back(spool_.append(std::span(part.newest)));
  part.newest.clear();
}

// Stops, and returns false, when `visit` does.
template <typename Visit>
bool ExactTruth::for_each_chunk(const Part& part, Visit visit) const {
  std::vector<Sighting> chunk(part.chunks.empty() ? 0 : kChunk);
  for (const std::uint64_t offset : part.chunks) {
    spool_.read(offset, chunk.data(), kChunk * sizeof(Sighting));
    if (!visit(chunk)) return false;
  }
  return visit(part.newest);
}

Verdict ExactTruth::judge_part(const Part& part) const {
  Verdict verdict;
  if (part.newest.empty() && part.chunks.empty()) return verdict;
  absl::flat_hash_map<Fingerprint, UrlHistory, AlreadyHashed> urls;
  urls.reserve(std::min((part.chunks.size() * kChunk + part.newest.size()) / 2, most_in_memory_));
  std::vector<Sighting> drops;
  const bool fits = for_each_chunk(part, [&](const std::vector<Sighting>& chunk) {
    for (std::size_t i = 0; i < chunk.size(); ++i) {
      if (i + kLookAhead < chunk.size()) urls.prefetch(chunk[i + kLookAhead].url);
      const Sighting& sighting = chunk[i];
      if (sighting.period >= verdict.periods.size()) verdict.periods.resize(sighting.period + 1);
      const auto [entry, is_first] = urls.try_emplace(sighting.url);
      verdict.periods[sighting.period].distinct += is_first;
      if (check(sighting, entry->second, verdict)) drops.push_back(sighting);
    }
    return urls.size() <= most_in_memory_ || depth_ == 7;
  });
  if (!fits) {
    urls = decltype(urls)();
    return judge_in_smaller_parts(part);
  }
  for (const Sighting& drop : drops) {
    const bool is_lost = urls[drop.url].live_until != kLiveForGood;
    Verdict::Period& period = verdict.periods[drop.period];
    ++(is_lost ? period.false_drops : period.admitted_late);
    if (is_lost) verdict.dropped.push_back(drop.detail);
  }
  return verdict;
}

Verdict ExactTruth::judge_in_smaller_parts(const Part& part) const {
  ExactTruth finer(most_in_memory_, depth_ + 1);
  for_each_chunk(part, [&](const std::vector<Sighting>& chunk) {
    for (const Sighting& sighting : chunk) finer.add(sighting);
    return true;
  });
  Verdict verdict;
  for (const Part& smaller : finer.parts_) verdict.add(finer.judge_part(smaller));
  return verdict;
}

Verdict ExactTruth::judge(ProgressLine& progress) const {
  std::vector<std::pair<std::size_t, Verdict>> slots(pipeline_slots());
  std::size_t next = 0;
  Verdict total;
  const auto take_part = [&](std::size_t slot) {
    slots[slot].first = next;
    return next++ < parts_.size();
  };
  const auto judge_one = [&](std::size_t slot) {
    slots[slot].second = judge_part(parts_[slots[slot].first]);
  };
  const auto add_up = [&](std::size_t slot) {
    total.add(slots[slot].second);
    progress.update([&] {
      return "counted " + std::to_string(slots[slot].first * 100 / parts_.size()) + "% exactly";
    });
  };
  BlockPipeline{.fill = take_part, .stages = {{false, judge_one}, {true, add_up}}}.run();
  return total;
}

}  // namespace bloomfront
