#pragma once

#include <set>
#include <utility>

#include "filter/bloom/filter.h"
#include "filter/bloom/pages.h"
#include "filter/bloom/sizing.h"

namespace bloomfront {

// A cuckoo filter (Fan and others, 2014): each key is a short tag in one of two buckets. A tag that
// finds no slot goes to an overflow list, so no key is ever lost; past its capacity the filter
// becomes slow and large, and its error rate rises.
class CuckooFilter final : public RemovableFilter {
 public:
  CuckooFilter(std::uint64_t capacity, double error_rate);

  using Filter::insert;
  using Filter::may_contain;
  using RemovableFilter::add;
  using RemovableFilter::remove;
  std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) override;
  void add(std::span<const Fingerprint> keys) override;
  void remove(std::span<const Fingerprint> keys) override;
  void may_contain(std::span<const Fingerprint> keys, std::span<std::uint8_t> found) const override;

  [[nodiscard]] std::uint64_t keys() const override { return keys_; }
  [[nodiscard]] FilterStats stats() const override;

 private:
  class Probe;
  // The lower of a tag's two buckets, and the tag.
  using Overflow = std::multiset<std::pair<std::uint64_t, std::uint64_t>>;

  CuckooShape shape_;
  Pages pages_;
  std::unique_ptr<Overflow> overflow_ = std::make_unique<Overflow>();
  std::uint64_t keys_ = 0;
};

}  // namespace bloomfront
