#include "filter/bloom/cuckoo_filter.h"

#include <bit>

#include "filter/bloom/detail/packed_cells.h"
#include "filter/bloom/detail/pipeline.h"
#include "filter/bloom/simd.h"

namespace bloomfront {

class CuckooFilter::Probe {
 public:
  static constexpr std::size_t kAhead = 16;
  struct Place {
    std::uint64_t tag;
    std::uint64_t bucket;
    std::uint64_t other;
  };

  explicit Probe(const CuckooFilter& filter)
      : tags_(filter.pages_.data(), filter.shape_.tag_bits),
        buckets_(filter.shape_.buckets),
        overflow_(*filter.overflow_) {}

  void locate(Fingerprint key, Place& place) const {
    place = place_of(detail::reduce(key.high, tags_.mask()) + 1, detail::reduce(key.low, buckets_));
    // Not in a function of their own, which GCC would drop as having no effect.
#pragma GCC unroll 2
    for (const std::uint64_t bucket : {place.bucket, place.other}) {
      __builtin_prefetch(tags_.address(bucket * kSlots));
      __builtin_prefetch(tags_.address(bucket * kSlots + kSlots - 1) + 7);
    }
  }

  [[nodiscard]] bool test(const Place& place) const {
    return matches(place, place.tag) != 0 ||
           (!overflow_.empty() && overflow_.contains(entry(place)));
  }

  [[nodiscard]] bool insert(const Place& place) const {
    const bool absent = !test(place);
    if (absent) add(place);
    return absent;
  }

  void add(Place place) const {
    // The choice of victims follows from the tags, so equal input gives equal tables.
    std::uint64_t random = place.tag;
    for (int kicks = 0; !replace(place, 0, place.tag); ++kicks) {
      if (kicks == kMaxKicks) {
        overflow_.insert(entry(place));
        return;
      }
      random = detail::mix(random + detail::kGoldenRatio);
      const std::uint64_t slot = place.other * kSlots + random % kSlots;
      const std::uint64_t victim = tags_.get(slot);
      tags_.flip(slot, victim ^ place.tag);
      place = place_of(victim, place.other);
    }
  }

  // Requires test(place).
  void remove(const Place& place) const {
    if (const auto found = overflow_.find(entry(place)); found != overflow_.end()) {
      overflow_.erase(found);
    } else {
      replace(place, place.tag, 0);
    }
  }

 private:
  static constexpr std::uint64_t kSlots = CuckooShape::kBucketSlots;
  static constexpr int kMaxKicks = 500;

  // The two buckets add up to a hash of the tag, so either gives the other, for any table size.
  [[nodiscard]] Place place_of(std::uint64_t tag, std::uint64_t bucket) const {
    const std::uint64_t sum = detail::reduce(detail::mix(tag), buckets_);
    return {tag, bucket, sum - bucket + (sum < bucket ? buckets_ : 0)};
  }

  static Overflow::value_type entry(const Place& place) {
    return {std::min(place.bucket, place.other), place.tag};
  }

  // A bit for each slot that holds `tag`. The two buckets take turns, which keeps them level.
  [[nodiscard]] unsigned matches(const Place& place, std::uint64_t tag) const {
    unsigned found = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < kSlots; ++i) {
      found |= static_cast<unsigned>(tags_.get(place.bucket * kSlots + i) == tag) << 2 * i;
      found |= static_cast<unsigned>(tags_.get(place.other * kSlots + i) == tag) << (2 * i + 1);
    }
    return found;
  }

  bool replace(const Place& place, std::uint64_t old_tag, std::uint64_t new_tag) const {
    const unsigned found = matches(place, old_tag);
    if (found == 0) return false;
    const int first = std::countr_zero(found);
    tags_.flip((first % 2 == 0 ? place.bucket : place.other) * kSlots + first / 2,
               old_tag ^ new_tag);
    return true;
  }

  detail::PackedCells<std::byte> tags_;
  std::uint64_t buckets_;
  Overflow& overflow_;
};

CuckooFilter::CuckooFilter(std::uint64_t capacity, double error_rate)
    : shape_(cuckoo_shape(capacity, error_rate)),
      pages_(Bytes{shape_.bytes().count + sizeof(std::uint64_t)}) {}

std::size_t CuckooFilter::insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) {
  const std::size_t count =
      detail::dispatch([&](auto) { return detail::insert_each(Probe(*this), keys, fresh.data()); });
  keys_ += count;
  return count;
}

void CuckooFilter::add(std::span<const Fingerprint> keys) {
  detail::dispatch([&](auto) { detail::add_each(Probe(*this), keys); });
  keys_ += keys.size();
}

void CuckooFilter::remove(std::span<const Fingerprint> keys) {
  keys_ -= detail::dispatch([&](auto) { return detail::remove_each(Probe(*this), keys); });
}

void CuckooFilter::may_contain(std::span<const Fingerprint> keys,
                               std::span<std::uint8_t> found) const {
  detail::dispatch([&](auto) {
    const Probe probe(*this);
    detail::for_each_place(probe, keys,
                           [&](std::size_t i, const auto& place) { found[i] = probe.test(place); });
  });
}

FilterStats CuckooFilter::stats() const {
  return {.bits = Bits{shape_.bytes().count * 8},
          .hashes = 2,
          .keys = keys_,
          .set_cells = keys_ - overflow_->size(),
          .error_rate = shape_.error_rate(static_cast<double>(keys_))};
}

}  // namespace bloomfront
