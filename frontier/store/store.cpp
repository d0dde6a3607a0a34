#include "frontier/store/store.h"

#include <fmt/core.h>

#include <utility>

namespace bloomfront {
namespace {

// A batch's keys in Table::kLog: its redo record, then what it adds to each output file.
constexpr std::uint64_t kRedoPart = 0;
std::uint64_t file_part(std::size_t index) { return 1 + index; }

}  // namespace

Store::Store(Directory& directory)
    : directory_(directory),
      database_(verified(directory_), directory_.read_only()),
      files_(directory.path()),
      position_(read_position(database_)) {
  journal_.resume_at(position_.journal_size);
  if (directory_.read_only()) return;
  mend_files();
  write_batch();
  sync();
}

Store::Position Store::read_position(const Database& database) {
  std::string record;
  return database.get(meta_key(Meta::kStore), record) ? Decoder(record).raw<Position>()
                                                      : Position();
}

// Opening for writing rewrites files, so a store is first checked without that.
const Directory& Store::verified(const Directory& directory) {
  if (directory.synced().batch == 0) return directory;
  const Database database(directory, true);
  if (const std::uint64_t found = read_position(database).batch; found < directory.synced().batch) {
    directory.refuse_as_damaged(fmt::format("its log ends at batch {}, but {} were written", found,
                                            directory.synced().batch));
  }
  if (!directory.read_only()) database.verify();
  return directory;
}

void Store::mend_files() {
  const Directory::Synced& synced = directory_.synced();
  // Where nothing was ever synced, what the files hold is not ours to cut.
  if (synced.batch == 0) return files_.cut_back_to({0, {UINT64_MAX, UINT64_MAX}});
  files_.cut_back_to(synced);
  scan(Key(Table::kLog, {synced.batch + 1}), Key::end_of(Table::kLog),
       [&](std::string_view key, std::string_view part) {
         for (std::size_t index = 0; index < output_.size(); ++index) {
           if (Key::part(key, 1) == file_part(index)) output_[index] += part;
         }
         return true;
       });
  files_.append(position_.batch, output_);
}

std::filesystem::path Store::snapshot_path() const { return directory_.path() / "filter.snapshot"; }

void Store::log(std::string_view record) { put(Key(Table::kLog, {batch(), kRedoPart}), record); }

void Store::read_log(const std::function<void(std::uint64_t, std::string_view)>& visit) {
  scan(Key(Table::kLog, {position_.log_from}), Key::end_of(Table::kLog),
       [&](std::string_view key, std::string_view record) {
         if (Key::part(key, 1) == kRedoPart) visit(Key::part(key, 0), record);
         return true;
       });
}

void Store::commit() {
  if (database_.changed() || journal_.changed() || !records().empty() || !links().empty())
    write_batch();
}

void Store::write_batch() {
  journal_.end_batch();
  position_.journal_size = journal_.size();
  for (std::size_t index = 0; index < output_.size(); ++index) {
    if (!output_[index].empty()) put(Key(Table::kLog, {batch(), file_part(index)}), output_[index]);
  }
  ++position_.batch;
  std::string record;
  Encoder(record).raw(position_);
  put(meta_key(Meta::kStore), record);
  database_.commit();

  files_.append(position_.batch, output_);
  const std::lock_guard lock(commit_mutex_);
  committed_ = position_;
  committed_batch_ = position_.batch;
}

void Store::sync() {
  const std::lock_guard one_at_a_time(sync_mutex_);
  std::unique_lock lock(commit_mutex_);
  const Position goal = committed_;
  lock.unlock();
  if (goal.batch <= synced_batch_) return;
  const OutputFiles::Mark mark = files_.sync(goal.batch);
  database_.sync();
  directory_.set_synced(mark);
  synced_batch_ = mark.batch;

  // Only now are the checkpoints and the text that replace this part of the log safe.
  const std::uint64_t log_from = std::min(goal.log_from, goal.batch + 1);
  if (std::exchange(log_dropped_before_, log_from) == log_from) return;
  directory_.sync_format();
  database_.drop_log_before(log_from);
}

}  // namespace bloomfront
