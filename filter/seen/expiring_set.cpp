#include "filter/seen/expiring_set.h"

#include <algorithm>
#include <vector>

#include "filter/bloom/counting_filter.h"
#include "filter/bloom/cuckoo_filter.h"
#include "filter/bloom/numeric.h"

namespace bloomfront {
namespace {

constexpr std::size_t kExpiringPiece = 1024;

}  // namespace

std::uint64_t ExpiringPolicy::capacity_for(std::uint64_t keys) {
  std::uint64_t capacity = kLeastCapacity;
  while (capacity < keys) capacity *= kGrowth;
  return capacity;
}

Bytes ExpiringPolicy::bytes(std::uint64_t capacity) const {
  return kind == ExpiryOptions::Filter::kCuckoo ? cuckoo_shape(capacity, target).bytes()
                                                : counting_shape(capacity, target).bytes();
}

std::function<double(double)> ExpiringPolicy::error_curve(std::uint64_t capacity) const {
  if (kind == ExpiryOptions::Filter::kCuckoo) {
    return std::bind_front(&CuckooShape::error_rate, cuckoo_shape(capacity, target));
  }
  return std::bind_front(&BloomShape::error_rate, counting_shape(capacity, target));
}

std::unique_ptr<RemovableFilter> ExpiringPolicy::make(std::uint64_t capacity) const {
  if (kind == ExpiryOptions::Filter::kCuckoo) {
    return std::make_unique<CuckooFilter>(capacity, target);
  }
  return std::make_unique<CountingFilter>(capacity, target);
}

ExpiringStats forecast_expiring(const FilterOptions& options, ExpiryOptions::Filter kind,
                                std::uint64_t live) {
  if (live > kMaxCapacity) throw std::invalid_argument("a forecast covers at most 1e15 URLs");
  const ExpiringPolicy policy{options.error_rate, kind};
  ExpiringStats stats;
  while (stats.keys < live) {
    stats.rebuilds += stats.keys > 0 ? 1 : 0;
    stats.capacity = ExpiringPolicy::capacity_for(stats.keys + 1);
    const std::uint64_t keys = std::min(live, stats.capacity);
    const auto curve = policy.error_curve(stats.capacity);
    stats.predicted_false_drops += detail::false_drops_between(stats.keys, keys, curve);
    stats.keys = keys;
    stats.bytes = policy.bytes(stats.capacity);
    stats.error_rate = curve(static_cast<double>(keys));
  }
  return stats;
}

ExpiringSet::ExpiringSet(ExpiringPolicy policy, ExpiryLog& log, Reserve reserve)
    : policy_(policy), log_(log), reserve_(std::move(reserve)) {
  if (log.size() > 0) rebuild(ExpiringPolicy::capacity_for(log.size()));
}

void ExpiringSet::rebuild(std::uint64_t capacity) {
  const Bytes bytes = policy_.bytes(capacity);
  reserve_(bytes);
  stats_.rebuilds += filter_ ? 1 : 0;
  // It takes no memory until it is filled, after the old one is gone.
  filter_ = policy_.make(capacity);
  std::vector<Fingerprint> piece;
  log_.for_each([&](Fingerprint key) {
    piece.push_back(key);
    if (piece.size() < kExpiringPiece) return;
    filter_->add(piece);
    piece.clear();
  });
  filter_->add(piece);
  error_curve_ = policy_.error_curve(capacity);
  stats_.capacity = capacity;
  stats_.bytes = bytes;
  stats_.keys = keys();
  stats_.error_rate = error_curve_(static_cast<double>(stats_.keys));
}

// Working the rate out takes as long as admitting a dozen URLs, so it is kept while it is close.
void ExpiringSet::expect_drops(std::uint64_t offered) {
  const double before = stats_.error_rate;
  if (std::max(keys(), stats_.keys) - std::min(keys(), stats_.keys) > stats_.capacity / 512) {
    stats_.keys = keys();
    stats_.error_rate = error_curve_(static_cast<double>(stats_.keys));
  }
  const double rate = (before + stats_.error_rate) / 2;
  stats_.predicted_false_drops += static_cast<double>(offered) * rate / (1 - rate);
}

std::size_t ExpiringSet::insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) {
  std::size_t total = 0;
  for (std::size_t done = 0, size = 0; done < keys.size(); done += size) {
    const std::uint64_t room = stats_.capacity - std::min(stats_.capacity, this->keys());
    size = std::min({room, kExpiringPiece, stats_.capacity / 64, keys.size() - done});
    std::size_t count = 1;
    if (room > 0) {
      count = filter_->insert(keys.subspan(done, size), fresh.subspan(done));
    } else {
      size = 1;
      if (may_contain(keys[done])) continue;  // A repeat causes no growth.
      rebuild(ExpiringPolicy::capacity_for(this->keys() + 1));
      filter_->add(keys[done]);
      fresh[done] = 1;
    }
    for (std::size_t i = done; i < done + size; ++i) {
      if (fresh[i] != 0) log_.add(keys[i]);
    }
    expect_drops(count);
    total += count;
  }
  return total;
}

void ExpiringSet::remove(std::span<const Fingerprint> keys) {
  if (!filter_) return;
  filter_->remove(keys);
  // Far below the point of growth, so that a steady load never causes rebuilds.
  std::uint64_t capacity = stats_.capacity;
  while (capacity >= 4 * ExpiringPolicy::kLeastCapacity && this->keys() < capacity / 8) {
    capacity /= 4;
  }
  if (capacity < stats_.capacity) rebuild(capacity);
  expect_drops(0);
}

void ExpiringSet::renew(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) {
  if (keys.empty()) return;
  if (!filter_) throw std::logic_error("only live URLs can be renewed");
  for (std::size_t done = 0; done < keys.size(); done += kExpiringPiece) {
    const auto piece = keys.subspan(done, std::min(kExpiringPiece, keys.size() - done));
    filter_->may_contain(piece, fresh.subspan(done));  // Brings their lines into the cache.
    for (std::size_t i = 0; i < piece.size(); ++i) {
      filter_->remove(piece[i]);
      fresh[done + i] = filter_->insert(piece[i]);
      if (fresh[done + i] == 0) filter_->add(piece[i]);
    }
  }
  expect_drops(keys.size());
}

ExpiringStats ExpiringSet::stats() const {
  ExpiringStats now = stats_;
  if (!filter_) return now;
  now.keys = keys();
  now.error_rate = error_curve_(static_cast<double>(now.keys));
  now.stuck_counters = filter_->stuck_counters();
  return now;
}

}  // namespace bloomfront
