#pragma once

#include "filter/bloom/filter.h"
#include "filter/bloom/pages.h"
#include "filter/bloom/sizing.h"

namespace bloomfront {

// A blocked Bloom filter of 4-bit counters. A counter that reaches 15 stays there, so that no
// removal harms another key. Past its capacity the error rate rises.
class CountingFilter final : public RemovableFilter {
 public:
  CountingFilter(std::uint64_t capacity, double error_rate);

  using Filter::insert;
  using Filter::may_contain;
  using RemovableFilter::add;
  using RemovableFilter::remove;
  std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) override;
  void add(std::span<const Fingerprint> keys) override;
  void remove(std::span<const Fingerprint> keys) override;
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const override;

  [[nodiscard]] std::uint64_t keys() const override { return keys_; }
  [[nodiscard]] std::uint64_t stuck_counters() const override { return stuck_; }
  [[nodiscard]] FilterStats stats() const override;
  [[nodiscard]] std::span<const std::byte> bytes() const { return pages_.bytes(); }

 private:
  template <typename Work>
  auto with_probe(const Work& work) const;

  BloomShape shape_;
  Pages pages_;
  std::uint64_t keys_ = 0;
  std::uint64_t stuck_ = 0;
};

}  // namespace bloomfront
