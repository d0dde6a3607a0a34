#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "frontier/core/storage.h"
#include "frontier/store/directory.h"

namespace bloomfront {

// RocksDB, tuned for the crawl's tables. get(), scan(), sync() and drop_log_before() may be called
// from any thread; the batch belongs to one.
class Database {
 public:
  Database(const Directory& directory, bool read_only);
  ~Database();

  bool get(std::string_view key, std::string& value) const;
  void get_many(std::span<const Key> keys, const Storage::Found& found) const;
  // With `include_previous` it starts at the last key that is not above `from`.
  void scan(std::string_view from, std::string_view to, const Storage::Visit& visit,
            bool include_previous = false) const;

  void put(std::string_view key, std::string_view value);
  void erase(std::string_view key);
  [[nodiscard]] bool changed() const;
  // Survives the death of the process; sync() makes it survive a power cut.
  void commit();
  void sync();

  // Frees whole files of Table::kLog. Records below `batch` may remain.
  void drop_log_before(std::uint64_t batch);
  // Reads and checks all stored blocks, unless that would delay the start by much.
  void verify() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bloomfront
