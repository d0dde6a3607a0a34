#pragma once

#include <sys/resource.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "filter/bloom/detail/pipeline.h"

// What the filter benchmarks share. Making the input is never timed.
namespace bloomfront::bench {

inline constexpr std::size_t kBatch = 1024;

class Stopwatch {
 public:
  template <typename Work>
  void time(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double took =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    seconds_ += took;
    longest_ = std::max(longest_, took);
  }
  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] double longest_seconds() const { return longest_; }
  [[nodiscard]] double ns_each(std::uint64_t count) const { return seconds_ * 1e9 / count; }

 private:
  double seconds_ = 0;
  double longest_ = 0;
};

// URLs of 45 to 76 bytes, a different one for each number.
class UrlBatch {
 public:
  template <typename NumberAt>
  std::span<const std::string_view> fill(std::size_t count, NumberAt number_at) {
    constexpr std::string_view kPattern =
        "https://www.site....example/2024/............/some-long-article-title-with-words";
    static_assert(kPattern.size() == kStride);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t number = number_at(i);
      const std::uint64_t noise = detail::mix(number);
      char* url = text_.data() + i * kStride;
      std::memcpy(url, kPattern.data(), kStride);
      for (int digit = 0; digit < 3; ++digit) url[16 + digit] = 'a' + (noise >> 4 * digit & 15);
      for (int digit = 0; digit < 12; ++digit) url[33 + digit] = 'a' + (number >> 4 * digit & 15);
      urls_[i] = {url, 45 + (noise >> 59)};
    }
    return {urls_.data(), count};
  }

 private:
  static constexpr std::size_t kStride = 80;
  std::vector<char> text_ = std::vector<char>(kBatch * kStride);
  std::array<std::string_view, kBatch> urls_;
};

// Offers `distinct` URLs in batches, mixed at random with as many repeats of earlier ones.
template <typename Take>
std::uint64_t offer_half_new(std::uint64_t distinct, Take take) {
  UrlBatch batch;
  std::uint64_t next = 0;
  std::uint64_t offered = 0;
  while (next < distinct) {
    take(batch.fill(kBatch, [&](std::size_t) {
      const std::uint64_t random = detail::mix(++offered * detail::kGoldenRatio);
      const bool is_new = (random & 1) != 0 && next < distinct;
      next += is_new;
      return is_new ? next - 1 : detail::reduce(random, next);
    }));
  }
  return offered;
}

inline std::uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace bloomfront::bench
