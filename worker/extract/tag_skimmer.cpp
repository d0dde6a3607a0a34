// A tag runs past its first ">" only when a quoted value is open there, and such a value starts at
// the last quote of its kind, after "=" or white space. A "<" starts a tag unless another "<" is
// still open. Both are questions of which byte comes next, which one subtraction answers for 64
// bytes at once. The tokeniser is needed only where either happens, and for tags that matter.
#include "worker/extract/tag_skimmer.h"

#include <cstdint>

#include "filter/url/byte_vector.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace bloomfront {
namespace {

constexpr std::size_t kSkimBlock = 64;
constexpr std::size_t kNameLetters = 3;

// One bit a byte.
struct MarkupBits {
  std::uint64_t less = 0;
  std::uint64_t greater = 0;
  std::uint64_t double_quote = 0;
  std::uint64_t single_quote = 0;
  std::uint64_t equals_or_blank = 0;
  std::uint64_t notable = 0;  // A "<" before a name that may matter.
};

// For each of a name's first letters, by its low four bits: the groups that have it there. A name
// is notable when one group has all three. No group lets a common tag through, such as <div>.
constexpr auto kNotableNames = [] {
  constexpr std::string_view kGroups[] = {"a**!**", "basmatmet", "fraifr", "scrsvg",
                                          "sty",    "texxmp",    "tit",    "noenofpla"};
  std::array<std::array<std::uint8_t, 16>, kNameLetters> tables{};
  for (unsigned group = 0; group < 8; ++group) {
    for (std::size_t i = 0; i < kGroups[group].size(); ++i) {
      const char letter = kGroups[group][i];
      for (int low = 0; low < 16; ++low) {
        if (letter == '*' || low == (letter & 15)) tables[i % kNameLetters][low] |= 1 << group;
      }
    }
  }
  return tables;
}();

MarkupBits portable_markup_bits(const char* block) {
  MarkupBits marks;
  for (std::size_t at = 0; at < kSkimBlock; at += bytes::kLanes) {
    const bytes::Vector v = bytes::load(block + at);
    const auto placed = [&](bytes::Vector test) { return std::uint64_t{bytes::bits(test)} << at; };
    marks.less |= placed(v == '<');
    marks.greater |= placed(v == '>');
    marks.double_quote |= placed(v == '"');
    marks.single_quote |= placed(v == '\'');
    marks.equals_or_blank |= placed((v == '=') | bytes::in_range(v, 0, ' '));
  }
  for (std::uint64_t rest = marks.less; rest != 0; rest &= rest - 1) {
    const int at = std::countr_zero(rest);
    unsigned groups = 0xFF;
    for (std::size_t i = 0; i < kNameLetters; ++i)
      groups &= kNotableNames[i][block[at + 1 + i] & 15];
    marks.notable |= std::uint64_t{groups != 0} << at;
  }
  return marks;
}

// Finds the first of `stops` after each of `starts`, which are stops too, from block to block.
class NextStop {
 public:
  std::uint64_t operator()(std::uint64_t starts, std::uint64_t stops) {
    const std::uint64_t after = starts << 1 | pending_;
    pending_ = starts >> 63 | static_cast<std::uint64_t>(stops < after);
    return ~(stops - after) & stops;
  }

 private:
  std::uint64_t pending_ = 0;
};

// Ends the stretch before the tag, if any, in which the byte at `doubt` may lie.
void end_before_doubt(std::string_view html, std::size_t from, std::size_t doubt, Skimmed& result) {
  const auto* tag = static_cast<const char*>(memrchr(html.data() + from, '<', doubt - from));
  result.end = tag == nullptr ? doubt : static_cast<std::size_t>(tag - html.data());
  if (result.anchor_count > 0 && result.anchors[result.anchor_count - 1] == result.end) {
    --result.anchor_count;
  }
}

template <MarkupBits (*kMarkupBits)(const char*)>
void skim(std::string_view html, std::size_t from, Skimmed& result) {
  NextStop after_less;
  NextStop after_double_quote;
  NextStop after_single_quote;
  std::uint64_t value_may_start = 0;
  std::size_t anchors = 0;
  char tail[kSkimBlock + kNameLetters];
  for (std::size_t at = from; at < html.size(); at += kSkimBlock) {
    const char* block = html.data() + at;
    if (html.size() - at < sizeof tail) [[unlikely]] {
      std::memset(tail, 0, sizeof tail);
      html.copy(tail, sizeof tail, at);
      block = tail;
    }
    __builtin_prefetch(block + 8 * kSkimBlock);
    const MarkupBits m = kMarkupBits(block);
    value_may_start |= m.equals_or_blank << 1;
    const std::uint64_t doubts =
        (after_less(m.less, m.less | m.greater) & m.less) |
        ((after_double_quote(m.double_quote & value_may_start, m.double_quote | m.greater) |
          after_single_quote(m.single_quote & value_may_start, m.single_quote | m.greater)) &
         m.greater);
    value_may_start = m.equals_or_blank >> 63;

    for (std::uint64_t events = doubts | m.notable; events != 0; events &= events - 1) {
      const int bit = std::countr_zero(events);
      if ((doubts >> bit & 1) != 0) {
        result.anchor_count = anchors;
        return end_before_doubt(html, from, at + bit, result);
      }
      if (std::memcmp(block + bit + 1, "a ", 2) != 0 || anchors == result.anchors.size()) {
        result.anchor_count = anchors;
        result.end = at + bit;
        return;
      }
      result.anchors[anchors++] = at + bit;
    }
  }
  result.anchor_count = anchors;
  result.end = html.size();
}

#ifdef __x86_64__
#define BLOOMFRONT_AVX2 gnu::target("avx2,bmi")

[[BLOOMFRONT_AVX2]] inline std::uint64_t avx2_bits(__m256i test, std::size_t at) {
  return std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(test))} << at;
}

[[BLOOMFRONT_AVX2]] inline __m256i avx2_load(const char* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}

[[BLOOMFRONT_AVX2]] inline __m256i avx2_groups(const char* less, std::size_t letter) {
  const auto* table = reinterpret_cast<const __m128i*>(kNotableNames[letter].data());
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(table)),
                             avx2_load(less + 1 + letter) & _mm256_set1_epi8(15));
}

[[BLOOMFRONT_AVX2]] inline MarkupBits avx2_markup_bits(const char* block) {
  MarkupBits marks;
#pragma GCC unroll 2
  for (std::size_t at = 0; at < kSkimBlock; at += sizeof(__m256i)) {
    const __m256i v = avx2_load(block + at);
    marks.less |= avx2_bits(_mm256_cmpeq_epi8(v, _mm256_set1_epi8('<')), at);
    marks.greater |= avx2_bits(_mm256_cmpeq_epi8(v, _mm256_set1_epi8('>')), at);
    marks.double_quote |= avx2_bits(_mm256_cmpeq_epi8(v, _mm256_set1_epi8('"')), at);
    marks.single_quote |= avx2_bits(_mm256_cmpeq_epi8(v, _mm256_set1_epi8('\'')), at);
    marks.equals_or_blank |=
        avx2_bits(_mm256_cmpeq_epi8(v, _mm256_set1_epi8('=')) |
                      _mm256_cmpeq_epi8(_mm256_min_epu8(v, _mm256_set1_epi8(' ')), v),
                  at);
    const __m256i groups =
        avx2_groups(block + at, 0) & avx2_groups(block + at, 1) & avx2_groups(block + at, 2);
    marks.notable |= avx2_bits(_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()), at);
  }
  marks.notable = marks.less & ~marks.notable;
  return marks;
}

[[BLOOMFRONT_AVX2, gnu::flatten]] void avx2_skim(std::string_view html, std::size_t from,
                                                 Skimmed& result) {
  skim<avx2_markup_bits>(html, from, result);
}
#endif

}  // namespace

Skimmer portable_skimmer() { return skim<portable_markup_bits>; }

Skimmer fastest_skimmer() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return avx2_skim;
#endif
  return portable_skimmer();
}

}  // namespace bloomfront
