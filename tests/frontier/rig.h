#pragma once

#include <optional>
#include <random>

#include "config/configuration.h"
#include "frontier/core/frontier.h"
#include "frontier/store/store.h"
#include "tests/support/files.h"

namespace bloomfront::testing {

using namespace std::chrono_literals;

inline const Now kRigStart{Instant(24h),
                           WallTime(std::chrono::sys_days(std::chrono::year(2024) / 3 / 5))};

inline wire::Request versioned_request(std::uint64_t id) {
  wire::Request request;
  request.set_version(wire::VERSION_CURRENT);
  request.set_id(id);
  return request;
}

// The real core on the real store, in memory-backed files, with a way to crash them.
class Rig {
 public:
  Rig() {
    settings.filter.capacity = 1000;
    settings.filter.seed = 7;
  }

  Settings settings = default_settings();
  RunOptions options;

  [[nodiscard]] const std::filesystem::path& path() const { return temp_.path(); }
  [[nodiscard]] bool up() const { return frontier_.has_value(); }
  Frontier& frontier() { return *frontier_; }
  Store& store() { return *store_; }

  void open(Now now) {
    kill();
    directory_.emplace(path(), Directory::Access::kOwn);
    store_.emplace(*directory_);
    options.snapshot = store_->snapshot_path();
    frontier_.emplace(settings, options, *store_, store_->journal(), now);
    sync();
  }

  Effects& step(Now now) {
    Effects& effects = frontier_->settle(now);
    store_->commit();
    return effects;
  }

  void sync() {
    store_->sync();
    frontier_->synced(store_->synced_batch());
    synced_sizes_.clear();
    synced_sizes_[path() / "crawl.jsonl"] = std::filesystem::file_size(path() / "crawl.jsonl");
    for (const auto& file : std::filesystem::directory_iterator(path() / "state")) {
      if (file.path().extension() == ".log") synced_sizes_[file.path()] = file.file_size();
    }
  }

  // As kill -9: the open batch is lost, and what was written stays.
  void kill() {
    frontier_.reset();
    store_.reset();
    directory_.reset();
  }

  // Each file also loses any part of what was not synced, down to half a record.
  void cut_power(std::mt19937_64& random) {
    kill();
    for (const auto& [file, synced] : synced_sizes_) {
      const std::uint64_t unsynced = std::filesystem::file_size(file) - synced;
      std::filesystem::resize_file(file, synced + random() % (unsynced + 1));
    }
  }

 private:
  TempDir temp_{std::filesystem::exists("/dev/shm") ? "/dev/shm"
                                                    : std::filesystem::temp_directory_path()};
  std::optional<Directory> directory_;
  std::optional<Store> store_;
  std::optional<Frontier> frontier_;
  std::map<std::filesystem::path, std::uint64_t> synced_sizes_;
};

}  // namespace bloomfront::testing
