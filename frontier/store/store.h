#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>

#include "frontier/core/storage.h"
#include "frontier/store/database.h"
#include "frontier/store/directory.h"
#include "frontier/store/output_files.h"
#include "frontier/store/store_journal.h"

namespace bloomfront {

// A crawl directory. One thread owns it, but any may call sync() and the two batch numbers.
// After a failure it must be closed; what had committed is found again by the next opening.
class Store final : public Storage {
 public:
  // Throws if it is damaged, and then has changed nothing.
  explicit Store(Directory& directory);

  bool get(std::string_view key, std::string& value) override { return database_.get(key, value); }
  void get_many(std::span<const Key> keys, const Found& found) override {
    database_.get_many(keys, found);
  }
  using Storage::scan;
  void scan(std::string_view from, std::string_view to, const Visit& visit) override {
    database_.scan(from, to, visit);
  }
  void put(std::string_view key, std::string_view value) override { database_.put(key, value); }
  void erase(std::string_view key) override { database_.erase(key); }
  [[nodiscard]] std::uint64_t batch() const override { return position_.batch + 1; }
  void log(std::string_view record) override;
  void keep_log_from(std::uint64_t batch) override { position_.log_from = batch; }
  void read_log(const std::function<void(std::uint64_t, std::string_view)>& visit) override;
  std::string& records() override { return output_[OutputFiles::kRecords]; }
  std::string& links() override { return output_[OutputFiles::kLinks]; }

  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] std::filesystem::path snapshot_path() const;

  // One atomic write, which survives the death of the process. Does nothing for an empty batch.
  void commit();
  // Makes every batch so far survive a power cut.
  void sync();
  [[nodiscard]] std::uint64_t committed_batch() const { return committed_batch_; }
  [[nodiscard]] std::uint64_t synced_batch() const { return synced_batch_; }

 private:
  // Written with every batch.
  struct Position {
    std::uint64_t batch = 0;
    std::uint64_t log_from = 0;
    std::uint64_t journal_size = 0;
  };

  static Position read_position(const Database& database);
  static const Directory& verified(const Directory& directory);
  void mend_files();
  void write_batch();

  Directory& directory_;
  Database database_;
  StoreJournal journal_{database_};
  OutputFiles files_;
  OutputFiles::Parts output_;
  Position position_;

  std::mutex sync_mutex_;
  std::uint64_t log_dropped_before_ = 0;
  std::mutex commit_mutex_;  // Guards what sync() reads of the last commit.
  Position committed_;
  std::atomic<std::uint64_t> committed_batch_ = 0;
  std::atomic<std::uint64_t> synced_batch_ = 0;
};

}  // namespace bloomfront
