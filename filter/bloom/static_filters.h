#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <utility>

#include "filter/bloom/fuse_table.h"

// Filters for keys that are all known at the start. A query reads three cells. From a million keys
// up they take about 1.13 times their fingerprint and value bits a key. Any thread may query.
// save() is atomic. load() maps the file, and throws DamagedFileError unless it is as it was saved.
namespace bloomfront {

// Never misses one of its keys, and claims any other once in 2^fingerprint_bits.
class XorFilter {
 public:
  // Repeats are harmless. Fingerprints have 8, 16 or 32 bits.
  explicit XorFilter(std::span<const Fingerprint> keys, std::uint32_t fingerprint_bits = 32)
      : table_(keys, {}, fingerprint_bits) {}

  [[nodiscard]] bool may_contain(Fingerprint key) const {
    return table_.find(key) != FuseTable::kAbsent;
  }
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const {
    table_.may_contain(keys, found);
  }
  [[nodiscard]] std::uint64_t keys() const { return table_.shape().keys; }
  [[nodiscard]] Bytes bytes() const { return table_.shape().bytes(); }

  void save(const std::filesystem::path& path) const;
  [[nodiscard]] static XorFilter load(const std::filesystem::path& path);

 private:
  explicit XorFilter(FuseTable table) : table_(std::move(table)) {}

  FuseTable table_;
};

// Gives each of its keys its value, and any other key a random one once in 2^fingerprint_bits.
class BloomierFilter {
 public:
  static constexpr std::uint32_t kAbsent = FuseTable::kAbsent;

  // Values are under 2^24, and the largest decides their width. Of equal keys the first counts.
  BloomierFilter(std::span<const Fingerprint> keys, std::span<const std::uint32_t> values,
                 std::uint32_t fingerprint_bits = 32)
      : table_(keys, values, fingerprint_bits) {}

  [[nodiscard]] std::optional<std::uint32_t> find(Fingerprint key) const {
    const std::uint32_t value = table_.find(key);
    return value == kAbsent ? std::nullopt : std::optional(value);
  }
  // Gives kAbsent for none.
  void find(std::span<const Fingerprint> keys, std::span<std::uint32_t> values) const {
    table_.find(keys, values);
  }
  [[nodiscard]] std::uint64_t keys() const { return table_.shape().keys; }
  [[nodiscard]] Bytes bytes() const { return table_.shape().bytes(); }

  void save(const std::filesystem::path& path) const;
  [[nodiscard]] static BloomierFilter load(const std::filesystem::path& path);

 private:
  explicit BloomierFilter(FuseTable table) : table_(std::move(table)) {}

  FuseTable table_;
};

}  // namespace bloomfront
