// bloom_bench CONTENDER DISTINCT ROUNDS PROBES: test-and-insert from URL text at an error rate of
// 1e-6, half of the URLs new. PROBES further URLs then measure the error. "list" names the
// contenders.
#include <fmt/core.h>

#include <functional>
#include <map>
#include <string>
#include <unordered_set>

#define XXH_INLINE_ALL
#include <xxhash.h>
#if __has_include(<boost/bloom.hpp>)
#include <boost/bloom.hpp>
#endif

#include "filter/bloom/bloom_filter.h"
#include "filter/bloom/file_journal.h"
#include "filter/bloom/simd.h"
#include "filter/seen/gate.h"
#include "tests/bench/filter_workload.h"

namespace bloomfront::bench {
namespace {

constexpr double kRate = 1e-6;
constexpr std::uint64_t kSeed = 1;
using Urls = std::span<const std::string_view>;
using Flags = std::array<std::uint8_t, kBatch>;

template <Layout kLayout, bool kBatched = true>
struct Ours {
  explicit Ours(std::uint64_t keys) : filter(keys, kRate, kLayout) {}
  std::size_t insert(Urls urls) {
    if (kBatched) return filter.insert(urls, kSeed, fresh);
    std::size_t count = 0;
    for (const std::string_view url : urls) count += filter.insert(fingerprint_of(url, kSeed));
    return count;
  }
  [[nodiscard]] bool has(std::string_view url) const {
    return filter.may_contain(fingerprint_of(url, kSeed));
  }
  [[nodiscard]] std::uint64_t bytes() const { return filter.bytes().size(); }

  BloomFilter filter;
  Flags fresh{};
};

// With its default first stage, whatever is to come.
struct GrowingGate {
  explicit GrowingGate(std::uint64_t) {}
  std::size_t insert(Urls urls) {
    for (std::size_t i = 0; i < urls.size(); ++i) keys[i] = gate.fingerprint(urls[i]);
    return gate.admit(std::span(keys).first(urls.size()), {}, fresh);
  }
  [[nodiscard]] bool has(std::string_view url) const {
    return gate.may_contain(gate.fingerprint(url));
  }
  [[nodiscard]] std::uint64_t bytes() const { return gate.stats().bytes.count; }

  FileJournal journal;
  Gate gate{{.error_rate = kRate, .seed = kSeed}, {}, {journal}};
  std::array<Fingerprint, kBatch> keys;
  Flags fresh{};
};

struct ExactStrings {
  explicit ExactStrings(std::uint64_t keys) { set.reserve(keys); }
  std::size_t insert(Urls urls) {
    const std::size_t before = set.size();
    for (const std::string_view url : urls) set.insert(std::string(url));
    return set.size() - before;
  }
  [[nodiscard]] bool has(std::string_view url) const { return set.contains(std::string(url)); }
  [[nodiscard]] static std::uint64_t bytes() { return peak_resident_bytes(); }

  std::unordered_set<std::string> set;
};

#if __has_include(<boost/bloom.hpp>)
struct AlreadyHashed {
  using is_avalanching = std::true_type;
  std::size_t operator()(std::uint64_t hash) const { return hash; }
};

// Each URL is hashed once, by the faster 64-bit XXH3. The bulk calls miss repeats inside a batch.
template <std::size_t kBlocks, typename Block, bool kBulk>
struct Boost {
  explicit Boost(std::uint64_t keys) : filter(keys, kRate) {}
  static std::uint64_t hash(std::string_view url) {
    return XXH3_64bits_withSeed(url.data(), url.size(), kSeed);
  }
  std::size_t insert(Urls urls) {
    std::size_t count = 0;
    if constexpr (kBulk) {
      std::transform(urls.begin(), urls.end(), hashes.begin(), hash);
      filter.may_contain(hashes.begin(), hashes.begin() + urls.size(),
                         [&](std::uint64_t key, bool found) {
                           absent[count] = key;
                           count += !found;
                         });
      filter.insert(absent.begin(), absent.begin() + count);
    } else {
      for (const std::string_view url : urls) {
        const std::uint64_t key = hash(url);
        if (filter.may_contain(key)) continue;
        filter.insert(key);
        ++count;
      }
    }
    return count;
  }
  [[nodiscard]] bool has(std::string_view url) const { return filter.may_contain(hash(url)); }
  [[nodiscard]] std::uint64_t bytes() const { return filter.capacity() / 8; }

  boost::bloom::filter<std::uint64_t, kBlocks, Block, 0, AlreadyHashed> filter;
  std::array<std::uint64_t, kBatch> hashes{};
  std::array<std::uint64_t, kBatch> absent{};
};
#endif

struct Job {
  std::uint64_t distinct;
  std::uint64_t rounds;
  std::uint64_t probes;
};

template <typename Contender>
void measure(const Job& job) {
  std::optional<Contender> contender;
  Stopwatch watch;
  std::uint64_t offered = 0;
  std::uint64_t admitted = 0;
  for (std::uint64_t round = 0; round < job.rounds; ++round) {
    watch.time([&] { contender.emplace(job.distinct); });
    offered += offer_half_new(
        job.distinct, [&](Urls urls) { watch.time([&] { admitted += contender->insert(urls); }); });
  }
  UrlBatch batch;
  std::uint64_t false_matches = 0;
  for (std::uint64_t done = 0; done < job.probes; done += kBatch) {
    const auto stranger = [&](std::size_t i) { return job.distinct + done + i; };
    for (const auto url : batch.fill(std::min(kBatch, job.probes - done), stranger)) {
      false_matches += contender->has(url);
    }
  }
  fmt::print("{{\"ns\":{},\"bytes\":{},\"admitted\":{},\"false_matches\":{}}}\n",
             watch.ns_each(offered), contender->bytes(), admitted / job.rounds, false_matches);
}

using Contenders = std::map<std::string, std::function<void(const Job&)>>;

#if __has_include(<boost/bloom.hpp>)
template <std::size_t kBlocks, typename Block>
void add_boost(Contenders& contenders, const std::string& layout) {
  contenders["boost:" + layout] = measure<Boost<kBlocks, Block, false>>;
  contenders["bulk:" + layout] = measure<Boost<kBlocks, Block, true>>;
}
#endif

Contenders all_contenders() {
  Contenders all{{"blocked", measure<Ours<Layout::kBlocked>>},
                 {"single", measure<Ours<Layout::kBlocked, false>>},
                 {"classic", measure<Ours<Layout::kClassic>>},
                 {"gate", measure<GrowingGate>},
                 {"strings", measure<ExactStrings>}};
  all["portable"] = [](const Job& job) {
    use_simd(Simd::kPortable);
    measure<Ours<Layout::kBlocked>>(job);
  };
#if __has_include(<boost/bloom.hpp>)
  using boost::bloom::fast_multiblock32;
  using boost::bloom::fast_multiblock64;
  add_boost<1, fast_multiblock32<8>>(all, "fast_multiblock32<8>");
  add_boost<1, fast_multiblock32<16>>(all, "fast_multiblock32<16>");
  add_boost<1, fast_multiblock32<24>>(all, "fast_multiblock32<24>");
  add_boost<2, fast_multiblock32<8>>(all, "2*fast_multiblock32<8>");
  add_boost<1, fast_multiblock64<8>>(all, "fast_multiblock64<8>");
  add_boost<1, fast_multiblock64<16>>(all, "fast_multiblock64<16>");
#endif
  return all;
}

}  // namespace
}  // namespace bloomfront::bench

int main(int argc, char** argv) try {
  const auto contenders = bloomfront::bench::all_contenders();
  if (argc == 5) {
    contenders.at(argv[1])({std::stoull(argv[2]), std::stoull(argv[3]), std::stoull(argv[4])});
  } else {
    for (const auto& contender : contenders) fmt::print("{}\n", contender.first);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
