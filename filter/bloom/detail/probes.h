#pragma once

#include <array>
#include <cstdint>

#include "filter/bloom/detail/pipeline.h"
#include "filter/bloom/simd.h"
#include "filter/bloom/sizing.h"

// Where the Bloom layouts put a key. This is part of the stored format.
namespace bloomfront::detail {

// Marks one cell of kCellBits bits in each word of kLines cache lines.
template <std::uint32_t kLines, std::uint32_t kCellBits, typename Words>
class BlockedProbe {
 public:
  static constexpr std::size_t kAhead = kLines == 1 ? 32 : 16;
  struct Place {
    std::array<Words*, kLines> line;
    std::array<std::uint64_t, kLines> picks;  // Six bits for each word.
  };

  BlockedProbe(std::uint64_t* words, std::uint64_t region_lines, std::uint64_t salt)
      : words_(words), region_lines_(region_lines), salt_(salt) {}

  // How many counters add() has filled.
  [[nodiscard]] std::uint64_t stuck() const {
    if constexpr (kOneWord) {
      return stuck_;
    } else {
      return stuck_[0] + stuck_[1] + stuck_[2] + stuck_[3];
    }
  }

  [[nodiscard]] BlockedProbe<1, kCellBits, Words> screen() const {
    return {words_, region_lines_, salt_};
  }

  void locate(Fingerprint key, Place& place) const {
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < kLines; ++i) {
      const Product bits = draw(key, salt_ + i * kGoldenRatio);
      const std::uint64_t line = i * region_lines_ + reduce(bits.low, region_lines_);
      place.line[i] = reinterpret_cast<Words*>(words_ + line * kLineWords);
      place.picks[i] = bits.high;
      __builtin_prefetch(place.line[i]);
    }
  }

  [[nodiscard]] bool test(const Place& place) const {
    Words clear{};
    for_each_word(place, [&](const Words& words, const Words& shifts) {
      if constexpr (kCellBits == 1) {
        clear |= ~words & (kOne << shifts);
      } else {
        clear |= (((words >> shifts) & kFull) - 1) >> 63;
      }
    });
    return is_zero(clear);
  }

  // Whether the key was absent. Only then do counters change; a bit is set without a branch.
  [[nodiscard]] bool insert(const Place& place) const {
    if constexpr (kCellBits == 1) {
      Words clear{};
      for_each_word(place, [&](Words& words, const Words& shifts) {
        const Words marks = kOne << shifts;
        clear |= ~words & marks;
        words |= marks;
      });
      return !is_zero(clear);
    } else {
      const bool absent = !test(place);
      if (absent) add(place);
      return absent;
    }
  }

  // A full cell sticks: it has lost count, so it never changes again.
  void add(const Place& place) const {
    for_each_word(place, [&](Words& words, const Words& shifts) {
      if constexpr (kCellBits == 1) {
        words |= kOne << shifts;
      } else {
        const Words counts = (words >> shifts) & kFull;
        const Words steps = 1 - ((counts + 1) >> kCellBits);
        words += steps << shifts;
        stuck_ += steps & ((counts + 2) >> kCellBits);
      }
    });
  }

  // Requires test(place).
  void remove(const Place& place) const {
    for_each_word(place, [](Words& words, const Words& shifts) {
      words -= (1 - ((((words >> shifts) & kFull) + 1) >> kCellBits)) << shifts;
    });
  }

 private:
  static constexpr bool kOneWord = sizeof(Words) == sizeof(std::uint64_t);
  static constexpr std::uint64_t kOne = 1;
  static constexpr std::uint64_t kFull = (1 << kCellBits) - 1;

  static bool is_zero(const Words& words) {
    if constexpr (kOneWord) {
      return words == 0;
    } else {
      const Words halves = words | __builtin_shufflevector(words, words, 2, 3, 0, 1);
      return (halves[0] | halves[1]) == 0;
    }
  }

  template <typename Visit>
  static void for_each_word(const Place& place, Visit visit) {
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < kLines; ++i) {
      Words* line = place.line[i];
      const Words picks = Words{} + place.picks[i];
      if constexpr (kOneWord) {
#pragma GCC unroll 8
        for (std::uint32_t word = 0; word < kLineWords; ++word) {
          visit(line[word], (picks >> 6 * word) & (64 - kCellBits));
        }
      } else {
        visit(line[0], (picks >> Words{0, 6, 12, 18}) & (64 - kCellBits));
        visit(line[1], (picks >> Words{24, 30, 36, 42}) & (64 - kCellBits));
      }
    }
  }

  mutable Words stuck_{};
  std::uint64_t* words_;
  std::uint64_t region_lines_;
  std::uint64_t salt_;
};

// Runs `work` on the probe for a blocked shape, under the best instructions.
template <std::uint32_t kCellBits, std::uint32_t kLines = kMaxLines, typename Work>
auto with_blocked_probe(const BloomShape& shape, std::uint64_t* words, std::uint64_t salt,
                        const Work& work) {
  if constexpr (kLines > 1) {
    if (shape.lines() < kLines) {
      return with_blocked_probe<kCellBits, kLines - 1>(shape, words, salt, work);
    }
  }
  const std::uint64_t region_lines = shape.bits.count / (kLineBits * kLines);
  return dispatch([&]<typename Words>(Width<Words>) {
    return work(BlockedProbe<kLines, kCellBits, Words>(words, region_lines, salt));
  });
}

// Marks bits anywhere, by double hashing. Each value is mixed before it is reduced: otherwise two
// keys with nearly equal values share most of their bits, which a small filter cannot afford.
class ClassicProbe {
 public:
  static constexpr std::size_t kAhead = 4;
  using Place = std::array<std::uint64_t, kMaxHashes>;

  ClassicProbe(std::uint64_t* words, Bits bits, std::uint32_t hashes, std::uint64_t salt)
      : words_(words), bits_(bits), hashes_(hashes), salt_(salt) {}

  [[nodiscard]] ClassicProbe screen() const {
    return {words_, bits_, std::min(hashes_, 4U), salt_};
  }

  void locate(Fingerprint key, Place& place) const {
    for (std::uint32_t i = 0; i < hashes_; ++i) {
      place[i] = reduce(mix((key.low ^ salt_) + i * (key.high | 1)), bits_.count);
      __builtin_prefetch(words_ + place[i] / 64);
    }
  }

  [[nodiscard]] bool test(const Place& place) const {
    std::uint64_t all = 1;
    for (std::uint32_t i = 0; i < hashes_; ++i) all &= words_[place[i] / 64] >> place[i] % 64;
    return all != 0;
  }

  [[nodiscard]] bool insert(const Place& place) const {
    const bool absent = !test(place);
    if (absent) add(place);
    return absent;
  }

  void add(const Place& place) const {
    for (std::uint32_t i = 0; i < hashes_; ++i) {
      words_[place[i] / 64] |= std::uint64_t{1} << place[i] % 64;
    }
  }

 private:
  std::uint64_t* words_;
  Bits bits_;
  std::uint32_t hashes_;
  std::uint64_t salt_;
};

}  // namespace bloomfront::detail
