#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "frontier/core/codec.h"

namespace bloomfront {

// The first byte of every stored key. docs/architecture.md gives each table's layout.
enum class Table : char {
  kBlock = 'B',
  kCredentials = 'C',
  kDue = 'D',
  kFailed = 'F',
  kJournal = 'J',
  kLog = 'L',
  kMeta = 'M',
  kOutbox = 'O',
  kPage = 'P',
  kRobots = 'R',
  kScopeRoots = 'S',
  kExpiring = 'X',
};

// A table and up to three numbers, ordered as the numbers are.
class Key {
 public:
  explicit Key(Table table, std::initializer_list<std::uint64_t> parts = {}) {
    bytes_[0] = static_cast<char>(table);
    for (const std::uint64_t part : parts) {
      const std::uint64_t big_endian = __builtin_bswap64(part);
      std::memcpy(&bytes_.at(size_), &big_endian, sizeof big_endian);
      size_ += sizeof big_endian;
    }
  }
  // Sorts after every key of `table`.
  static Key end_of(Table table) { return Key(static_cast<Table>(static_cast<char>(table) + 1)); }
  static std::uint64_t part(std::string_view key, std::size_t index) {
    return __builtin_bswap64(Decoder(key.substr(1 + 8 * index)).raw<std::uint64_t>());
  }

  operator std::string_view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 25> bytes_{};
  std::uint8_t size_ = 1;
};

// The single records of Table::kMeta.
enum class Meta : std::uint8_t { kProgress, kSettings, kExpiry, kOutbox, kCluster, kStore, kGiven };
inline Key meta_key(Meta record) { return Key(Table::kMeta, {static_cast<std::uint64_t>(record)}); }

// What the core reads and writes. Writes gather in one batch, which the store commits atomically;
// reads see committed batches only. Failures are thrown.
class Storage {
 public:
  using Visit = std::function<bool(std::string_view key, std::string_view value)>;
  using Found = std::function<void(std::size_t index, std::string_view value)>;

  virtual ~Storage() = default;

  virtual bool get(std::string_view key, std::string& value) = 0;
  // Far quicker than get() for neighbouring keys. They are of one table; `found` is given each
  // one's index and value, unless it is missing.
  virtual void get_many(std::span<const Key> keys, const Found& found) = 0;
  // Visits keys in [from, to) in order, until `visit` returns false.
  virtual void scan(std::string_view from, std::string_view to, const Visit& visit) = 0;
  void scan(Table table, const Visit& visit) { scan(Key(table), Key::end_of(table), visit); }

  virtual void put(std::string_view key, std::string_view value) = 0;
  virtual void erase(std::string_view key) = 0;

  // The number that the open batch will have. The first is 1.
  [[nodiscard]] virtual std::uint64_t batch() const = 0;

  // The redo log: one record a batch, kept from the batch last given to `keep_log_from`.
  virtual void log(std::string_view record) = 0;
  virtual void keep_log_from(std::uint64_t batch) = 0;
  virtual void read_log(const std::function<void(std::uint64_t, std::string_view)>& visit) = 0;

  // Append here, with encode_record() and as text. It reaches crawl.jsonl and links.tsv if and
  // only if the batch commits.
  virtual std::string& records() = 0;
  virtual std::string& links() = 0;
};

}  // namespace bloomfront
