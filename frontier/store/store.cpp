#include "frontier/store/store.h"

#include <fmt/core.h>

namespace bloomfront {
namespace {

// A batch's keys in Table::kLog: its redo record, then the text of each file.
constexpr std::uint64_t kRedoPart = 0;
std::uint64_t file_part(std::size_t index) { return 1 + index; }

}  // namespace

Store::Store(Directory& directory)
    : directory_(directory),
      database_(verified(directory_), directory_.read_only()),
      files_{AppendedFile(directory.path() / "crawl.jsonl"),
             AppendedFile(directory.path() / "links.tsv")},
      position_(read_position(database_)) {
  journal_.resume_at(position_.journal_size);
  if (directory_.read_only()) return;
  files_[0].create();
  for (std::size_t index = 0; index < kFiles; ++index) mend_file(index);
  // The files hold that text now, perhaps at other offsets, so it must not be appended again.
  if (position_.batch > 0) directory_.set_synced_batch(position_.batch);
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
  if (directory.synced_batch() == 0) return directory;
  const Database database(directory, true);
  if (const std::uint64_t found = read_position(database).batch; found < directory.synced_batch()) {
    directory.refuse_as_damaged(fmt::format("its log ends at batch {}, but {} were written", found,
                                            directory.synced_batch()));
  }
  if (!directory.read_only()) database.verify();
  return directory;
}

void Store::mend_file(std::size_t index) {
  AppendedFile& file = files_.at(index);
  std::string unsynced;
  scan(Key(Table::kLog, {directory_.synced_batch() + 1}), Key::end_of(Table::kLog),
       [&](std::string_view key, std::string_view text) {
         if (Key::part(key, 1) == file_part(index)) unsynced += text;
         return true;
       });
  // A new store keeps what it finds in the file.
  file.resume_at(position_.batch == 0 ? UINT64_MAX
                                      : position_.file_lengths.at(index) - unsynced.size());
  file.pending() = std::move(unsynced);
  file.write_pending();
  if (file.length() > 0) file.sync();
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
  for (std::size_t index = 0; index < kFiles; ++index) {
    const std::string& text = files_[index].pending();
    if (!text.empty()) put(Key(Table::kLog, {batch(), file_part(index)}), text);
    position_.file_lengths[index] = files_[index].length() + text.size();
  }
  ++position_.batch;
  std::string record;
  Encoder(record).raw(position_);
  put(meta_key(Meta::kStore), record);
  database_.commit();

  const std::lock_guard lock(commit_mutex_);
  for (AppendedFile& file : files_) file.write_pending();
  committed_ = position_;
  committed_batch_ = position_.batch;
}

void Store::sync() {
  const std::lock_guard one_at_a_time(sync_mutex_);
  std::unique_lock lock(commit_mutex_);
  const Position goal = committed_;
  lock.unlock();
  if (goal.batch == synced_batch_) return;
  for (std::size_t index = 0; index < kFiles; ++index) {
    if (goal.file_lengths[index] > 0) files_[index].sync();
  }
  database_.sync();
  directory_.set_synced_batch(goal.batch);
  synced_batch_ = goal.batch;
  // Only now are the checkpoints that replace this part of the log safe.
  database_.drop_log_before(std::min(goal.log_from, goal.batch + 1));
}

}  // namespace bloomfront
