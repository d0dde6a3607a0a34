#pragma once

#include <functional>
#include <memory>
#include <span>

#include "filter/bloom/filter.h"
#include "filter/bloom/sizing.h"
#include "filter/seen/expiry_log.h"
#include "filter/seen/options.h"

namespace bloomfront {

// The sizes that the expiring filter goes through.
struct ExpiringPolicy {
  static constexpr std::uint64_t kLeastCapacity = 4096;
  // A rebuild stops admission, so the steps are larger than the chain's.
  static constexpr std::uint64_t kGrowth = 2;

  double target;
  ExpiryOptions::Filter kind;

  [[nodiscard]] static std::uint64_t capacity_for(std::uint64_t keys);
  [[nodiscard]] Bytes bytes(std::uint64_t capacity) const;
  // The error rate at this capacity, by the number of keys.
  [[nodiscard]] std::function<double(double)> error_curve(std::uint64_t capacity) const;
  [[nodiscard]] std::unique_ptr<RemovableFilter> make(std::uint64_t capacity) const;
};

// The live expiring URLs: a counting or cuckoo filter, rebuilt from the log at another size when it
// is full or mostly empty. It takes no memory until it has a key.
class ExpiringSet {
 public:
  // Asked before the filter takes a new size; throws if there is no room.
  using Reserve = std::function<void(Bytes)>;

  ExpiringSet(ExpiringPolicy policy, ExpiryLog& log, Reserve reserve);

  // `fresh` must be all 0 at the start.
  std::size_t insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh);
  void remove(std::span<const Fingerprint> keys);
  void renew(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh);
  [[nodiscard]] bool may_contain(Fingerprint key) const {
    return filter_ && filter_->may_contain(key);
  }
  [[nodiscard]] ExpiringStats stats() const;

 private:
  [[nodiscard]] std::uint64_t keys() const { return filter_ ? filter_->keys() : 0; }
  void rebuild(std::uint64_t capacity);
  void expect_drops(std::uint64_t offered);

  ExpiringPolicy policy_;
  ExpiryLog& log_;
  Reserve reserve_;
  std::unique_ptr<RemovableFilter> filter_;
  std::function<double(double)> error_curve_;
  ExpiringStats stats_;  // Its keys and error rate are those of the last estimate.
};

}  // namespace bloomfront
