#include "filter/bloom/scalable_filter.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace bloomfront {
namespace {

constexpr std::size_t kChainPiece = 1024;
// Clearing the default first stage's huge pages takes 0.7 ms or more, and the small pages of this
// many keys take less. Past that, the chain is built again from its journal.
constexpr std::uint64_t kMostSparseKeys = 32;
// Folding fewer keys takes less time than a thread is worth.
constexpr std::uint64_t kLeastBackgroundFold = 20'000;
// A snapshot is due when a restart would replay this many keys, which takes some milliseconds, and
// this share of all keys, which bounds the bytes written for each key.
constexpr std::uint64_t kLeastUnsavedKeys = 250'000;
constexpr std::uint64_t kUnsavedShare = 16;

// The keys of one piece that no stage has claimed so far, and where they stood in it.
struct Unclaimed {
  explicit Unclaimed(std::span<const Fingerprint> piece) : keys(piece) {
    std::iota(index.begin(), index.begin() + piece.size(), 0);
  }

  void drop_those_in(std::span<const Stage> stages) {
    for (const Stage& stage : stages) {
      stage.filter.may_contain(keys, flags);
      keep_where(0);
    }
  }

  void keep_where(std::uint8_t flag) {
    Fingerprint* kept = storage.keys.data();
    std::size_t count = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      kept[count] = keys[i];
      index[count] = index[i];
      count += flags[i] == flag;
    }
    keys = {kept, count};
  }

  // In a union, so that a small batch does not pay for clearing it.
  union Storage {
    Storage() {}
    std::array<Fingerprint, kChainPiece> keys;
  } storage;
  std::span<const Fingerprint> keys;
  std::array<std::uint16_t, kChainPiece> index;
  std::array<std::uint8_t, kChainPiece> flags;
};

}  // namespace

ScalableFilter::ScalableFilter(const FilterOptions& options)
    : growth_(options, /*can_fold=*/false), seed_(options.seed.value_or(0)) {
  follow_plan({});
}

ScalableFilter::ScalableFilter(const FilterOptions& options, Journal& journal,
                               const std::filesystem::path& snapshot,
                               const RebuildProgress& progress)
    : growth_(options), seed_(options.seed.value_or(0)), journal_(&journal), keys_(journal.size()) {
  growth_.advance_to(keys_);
  if (!snapshot.empty()) {
    LoadedSnapshot loaded = load_snapshot(snapshot, options, growth_.stages(), keys_);
    opening_ = std::move(loaded.opening);
    saved_ = std::move(loaded.saved);
    stages_ = std::move(loaded.stages);
  }
  if (keys_ <= kMostSparseKeys && stages_.empty()) use_ = Pages::Use::kSparse;
  opening_.replayed = follow_plan(progress);
}

// Keeps the stages that the plan still has, frees the others, and only then builds what is missing.
// Returns how many keys it read from the journal.
std::uint64_t ScalableFilter::follow_plan(const RebuildProgress& progress) {
  const std::vector<StagePlan>& plans = growth_.stages();
  if (fold_ && fold_->plan() == plans.front()) stages_.insert(stages_.begin(), fold_->finish());
  fold_.reset();
  std::erase_if(stages_, [&](const Stage& stage) {
    return std::find(plans.begin(), plans.end(), stage.plan) == plans.end();
  });
  std::uint64_t missing = keys_;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (i == stages_.size() || stages_[i].plan != plans[i]) {
      stages_.emplace(stages_.begin() + static_cast<std::ptrdiff_t>(i), plans[i], use_);
    }
    missing -= stages_[i].filter.keys();
  }
  std::uint64_t done = 0;
  for (Stage& stage : stages_) {
    const std::uint64_t to = stage.plan.first + stage.plan.held(keys_);
    if (stage.filled_to() == to) continue;
    stage.fill(*journal_->read(stage.filled_to(), to), to, [&](std::uint64_t run) {
      done += run;
      if (progress) progress(done, missing);
    });
  }
  // A fold that does not run in the background is done above, when the plan comes to it.
  if (growth_.fold() && growth_.fold()->capacity >= kLeastBackgroundFold && fold_fits()) {
    fold_ = std::make_unique<BackgroundFold>(*growth_.fold(), *journal_);
  }
  return missing;
}

bool ScalableFilter::fold_fits() const {
  return growth_.bytes().count + growth_.fold()->shape.bytes().count + reserved_.count <=
         growth_.limit().count;
}

void ScalableFilter::require_room(Bytes stages, Bytes reserved) const {
  const Bytes needed{stages.count + reserved.count};
  if (needed > growth_.limit()) throw MemoryLimitError(keys_, needed, growth_.limit());
}

void ScalableFilter::reserve(Bytes reserved) {
  require_room(growth_.bytes(), reserved);
  reserved_ = reserved;
  if (fold_ && !fold_fits()) fold_.reset();
}

void ScalableFilter::grow() {
  Growth next = growth_;
  next.advance();
  require_room(next.bytes(), reserved_);
  growth_ = std::move(next);
  follow_plan({});
}

void ScalableFilter::record(std::span<const Fingerprint> keys) {
  keys_ += keys.size();
  if (journal_ != nullptr && !keys.empty()) journal_->append(keys);
}

// Works on the keys up to the next change of stages, and returns how many that was.
std::size_t ScalableFilter::insert_piece(std::span<const Fingerprint> keys,
                                         std::span<std::uint8_t> fresh) {
  const std::uint64_t room = growth_.next_change() - keys_;
  Unclaimed rest(keys);
  // Near a change the newest stage is asked first too, so that repeats cause no growth.
  rest.drop_those_in(std::span(stages_).first(stages_.size() - (room < keys.size() ? 0 : 1)));
  if (rest.keys.empty()) return keys.size();

  std::size_t done = keys.size();
  if (room == 0) {
    grow();
    // Asking the new stages as well would give this key a second chance of being dropped.
    rest.keys = rest.keys.first(1);
    stages_.back().filter.add(rest.keys);
    done = rest.index[0] + 1U;
  } else {
    if (room < rest.keys.size()) {
      done = rest.index[room];
      rest.keys = rest.keys.first(room);
    }
    stages_.back().filter.insert(rest.keys, rest.flags);
    rest.keep_where(1);
  }
  record(rest.keys);
  for (std::size_t i = 0; i < rest.keys.size(); ++i) fresh[rest.index[i]] = 1;
  return done;
}

std::size_t ScalableFilter::insert(std::span<const Fingerprint> keys,
                                   std::span<std::uint8_t> fresh) {
  const std::uint64_t before = keys_;
  std::fill_n(fresh.begin(), keys.size(), 0);
  try {
    if (use_ == Pages::Use::kSparse && keys_ + keys.size() > kMostSparseKeys) {
      use_ = Pages::Use::kDense;
      stages_.clear();
      follow_plan({});
    }
    for (std::size_t done = 0; done < keys.size();) {
      done += insert_piece(keys.subspan(done, std::min(kChainPiece, keys.size() - done)),
                           fresh.subspan(done));
    }
  } catch (...) {
    forbid_snapshots();
    throw;
  }
  return keys_ - before;
}

void ScalableFilter::may_contain(std::span<const Fingerprint> keys,
                                 std::span<std::uint8_t> found) const {
  std::fill_n(found.begin(), keys.size(), 1);
  for (std::size_t done = 0; done < keys.size(); done += kChainPiece) {
    Unclaimed rest(keys.subspan(done, std::min(kChainPiece, keys.size() - done)));
    rest.drop_those_in(stages_);
    for (std::size_t i = 0; i < rest.keys.size(); ++i) found[done + rest.index[i]] = 0;
  }
}

FilterStats ScalableFilter::stats() const {
  FilterStats total{.keys = keys_, .error_rate = chain_stats().error_rate};
  for (const Stage& stage : stages_) {
    const FilterStats part = stage.filter.stats();
    total.bits.count += part.bits.count;
    total.hashes += part.hashes;
    total.set_cells += part.set_cells;
  }
  return total;
}

bool ScalableFilter::snapshot_due() const {
  std::uint64_t unsaved = keys_;
  for (const StagePlan& plan : growth_.stages()) {
    if (std::find(saved_.stages.begin(), saved_.stages.end(), plan) != saved_.stages.end()) {
      unsaved -= plan.held(saved_.keys);
    }
  }
  return !snapshots_forbidden_ && unsaved >= std::max(kLeastUnsavedKeys, keys_ / kUnsavedShare);
}

}  // namespace bloomfront
