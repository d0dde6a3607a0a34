#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "filter/bloom/filter.h"
#include "filter/bloom/pages.h"
#include "filter/bloom/sizing.h"

namespace bloomfront {

// The standard Bloom filter, of a fixed size. Past its capacity the error rate rises.
class BloomFilter final : public Filter {
 public:
  BloomFilter(std::uint64_t capacity, double error_rate, Layout layout = Layout::kBlocked)
      : BloomFilter(bloom_shape(capacity, error_rate, layout)) {}
  BloomFilter(Bits bits, std::uint32_t hashes, Layout layout = Layout::kBlocked)
      : BloomFilter(bloom_shape(bits, hashes, layout)) {}
  // Filters with different salts make independent errors on the same keys.
  explicit BloomFilter(const BloomShape& shape, std::uint64_t salt = 0,
                       Pages::Use use = Pages::Use::kDense);

  using Filter::insert;
  using Filter::may_contain;
  std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) override;
  // The same for fingerprint_of(text, seed), with the hashing hidden behind the cache misses.
  std::size_t insert(std::span<const std::string_view> texts, std::uint64_t seed,
                     std::span<std::uint8_t> fresh);
  // Inserts and counts keys that the caller knows to be distinct.
  void add(std::span<const Fingerprint> keys);
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const override;

  [[nodiscard]] std::uint64_t keys() const override { return keys_; }
  [[nodiscard]] FilterStats stats() const override;
  [[nodiscard]] const BloomShape& shape() const { return shape_; }

  // Atomic. load() throws DamagedFileError for a file that is not as it was saved.
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] static BloomFilter load(const std::filesystem::path& path);

  [[nodiscard]] std::span<const std::byte> bytes() const { return pages_.bytes(); }
  // For the caller to fill with the bytes() of an equal filter that held `keys` keys.
  [[nodiscard]] std::span<std::byte> restore(std::uint64_t keys) {
    keys_ = keys;
    return pages_.bytes();
  }

 private:
  template <typename Work>
  auto with_probe(const Work& work) const;

  BloomShape shape_;
  std::uint64_t salt_;
  Pages pages_;
  std::uint64_t keys_ = 0;
};

}  // namespace bloomfront
