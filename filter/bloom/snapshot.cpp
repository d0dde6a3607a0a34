#include "filter/bloom/snapshot.h"

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "filter/bloom/checked_file.h"
#include "filter/bloom/detail/pipeline.h"
#include "filter/bloom/scalable_filter.h"

namespace bloomfront {
namespace {

// The contents: a header, the bits of each stage, and the number of keys when the last bit was
// written. Bits are only ever set, so replaying the journal from `keys` makes every stage exact.
constexpr FileFormat kSnapshotFormat{"BFCHAIN\n", 1, "filter snapshot"};

struct SnapshotHeader {
  std::uint64_t keys;  // When the writing began.
  std::uint64_t plan_digest;
};

// Sizes come from the reader's own plan and never from the file, which holds only this.
std::uint64_t plan_digest(const std::vector<StagePlan>& stages, std::uint64_t seed) {
  std::uint64_t digest = seed;
  for (const StagePlan& stage : stages) {
    for (const std::uint64_t field :
         {stage.first, stage.capacity, stage.shape.bits.count, std::uint64_t{stage.shape.hashes},
          static_cast<std::uint64_t>(stage.shape.layout)}) {
      digest = detail::mix(digest + detail::kGoldenRatio) ^ field;
    }
  }
  return digest;
}

LoadedSnapshot unusable(Opening::Snapshot why, const std::string& cause) {
  return {.opening = {.snapshot = why, .message = cause + "; rebuilding from the journal"}};
}

LoadedSnapshot read_snapshot(const std::filesystem::path& path, const FilterOptions& options,
                             const std::vector<StagePlan>& wanted, std::uint64_t journal_size) {
  CheckedReader file(path, kSnapshotFormat);
  const auto ahead = [&] {
    file.verify();
    return unusable(Opening::Snapshot::kAhead, path.string() + " holds URLs that were not stored");
  };
  const auto header = file.get<SnapshotHeader>();
  if (header.keys > journal_size) return ahead();
  Growth growth(options);
  growth.advance_to(header.keys);
  if (header.plan_digest != plan_digest(growth.stages(), options.seed.value_or(0))) {
    file.verify();
    return unusable(Opening::Snapshot::kOtherOptions,
                    path.string() + " was made under other filter settings");
  }
  LoadedSnapshot loaded{.opening = {.snapshot = Opening::Snapshot::kLoaded},
                        .saved = {growth.stages(), header.keys}};
  for (const StagePlan& plan : growth.stages()) {
    if (std::find(wanted.begin(), wanted.end(), plan) == wanted.end()) {
      file.skip(plan.shape.bytes().count);
    } else {
      const auto bytes = loaded.stages.emplace_back(plan).filter.restore(plan.held(header.keys));
      file.read(bytes.data(), bytes.size());
    }
  }
  if (file.get<std::uint64_t>() > journal_size) return ahead();
  file.verify();
  return loaded;
}

}  // namespace

LoadedSnapshot load_snapshot(const std::filesystem::path& path, const FilterOptions& options,
                             const std::vector<StagePlan>& wanted, std::uint64_t journal_size) {
  LoadedSnapshot loaded;
  if (!std::filesystem::exists(path)) return loaded;
  try {
    loaded = read_snapshot(path, options, wanted, journal_size);
  } catch (const DamagedFileError& error) {
    loaded = unusable(Opening::Snapshot::kDamaged, error.what());
  } catch (const std::system_error& error) {
    loaded = unusable(Opening::Snapshot::kDamaged, error.what());
  }
  // One that is ahead would pass for sound once the journal has grown past it with other keys.
  if (loaded.opening.snapshot != Opening::Snapshot::kLoaded) std::filesystem::remove(path);
  return loaded;
}

SnapshotWriter::SnapshotWriter(ScalableFilter& chain, std::filesystem::path path)
    : chain_(chain), path_(std::move(path)) {
  start();
}

SnapshotWriter::~SnapshotWriter() = default;

void SnapshotWriter::start() {
  file_.reset();
  file_ = std::make_unique<CheckedWriter>(path_, kSnapshotFormat);
  saving_ = {chain_.growth_.stages(), chain_.keys()};
  stage_ = 0;
  offset_ = 0;
  file_->put(SnapshotHeader{saving_.keys, plan_digest(saving_.stages, chain_.seed_)});
}

bool SnapshotWriter::step(Bytes at_most) {
  if (stage_ == saving_.stages.size()) return true;
  if (chain_.stages_.front().plan != saving_.stages.front()) start();
  for (std::uint64_t budget = at_most.count; budget > 0;) {
    const std::span<const std::byte> left = chain_.stages_[stage_].filter.bytes().subspan(offset_);
    const std::uint64_t size = std::min<std::uint64_t>(budget, left.size());
    file_->write(left.data(), size);
    budget -= size;
    offset_ += size;
    if (size < left.size()) break;
    offset_ = 0;
    if (++stage_ == saving_.stages.size()) {
      file_->put(chain_.keys());
      return true;
    }
  }
  return false;
}

void SnapshotWriter::sync() {
  if (stage_ < saving_.stages.size()) throw std::logic_error("the snapshot is not written yet");
  file_->sync();
}

void SnapshotWriter::publish() {
  if (chain_.snapshots_forbidden_) throw std::logic_error("no snapshot after a failed insert");
  sync();
  file_->publish();
  chain_.saved_ = saving_;
}

}  // namespace bloomfront
