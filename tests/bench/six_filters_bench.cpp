// six_filters_bench KEYS: each filter at an error rate of 1e-9 or 32-bit fingerprints, and exact
// tables of the same 128-bit fingerprints. Look-ups are half of present keys, in random order.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <memory>
#include <string>

#include "filter/bloom/counting_filter.h"
#include "filter/bloom/cuckoo_filter.h"
#include "filter/bloom/file_journal.h"
#include "filter/bloom/scalable_filter.h"
#include "filter/bloom/static_filters.h"
#include "tests/bench/filter_workload.h"
#include "tests/support/keys.h"

namespace bloomfront::bench {
namespace {

constexpr double kRate = 1e-9;
using Keys = std::span<const Fingerprint>;
using Answers = std::span<std::uint8_t>;

struct LowBits {
  std::size_t operator()(Fingerprint key) const {
    asm volatile("");  // Without it, GCC drops the table's prefetch() as having no effect.
    return key.low;
  }
};

struct Trial {
  explicit Trial(std::size_t count) : keys(testing::numbered_keys(0, count)), queries(count) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t number = detail::reduce(detail::mix(i + 1), 2 * count);
      queries[i] = testing::numbered_key(number);
      present += number < count;
    }
  }

  template <typename Work>
  [[nodiscard]] double ns_for_all(Work work) const {
    Stopwatch watch;
    watch.time(work);
    return watch.ns_each(keys.size());
  }

  template <typename Find>
  void report(const char* name, double insert_ns, std::uint64_t bytes, Find find) {
    const double find_ns = ns_for_all([&] { find(Keys(queries), Answers(answers)); });
    const auto found = static_cast<std::size_t>(std::count(answers.begin(), answers.end(), 1));
    if (found < present || found > present + 5) throw std::logic_error(name + std::string(" errs"));
    fmt::print(R"({{"name":"{}","insert":{},"find":{},"bytes":{})", name, insert_ns, find_ns,
               bytes);
  }

  void measure(const char* name, Filter& filter) {
    const double insert_ns = ns_for_all([&] { filter.insert(keys, answers); });
    report(name, insert_ns, filter.stats().bits.count / 8,
           [&](Keys asked, Answers found) { filter.may_contain(asked, found); });
    if (auto* removable = dynamic_cast<RemovableFilter*>(&filter)) {
      fmt::print(R"(,"remove":{})", ns_for_all([&] { removable->remove(keys); }));
    }
    fmt::print("}}\n");
  }

  // It gets its room beforehand and prefetches, as the filters do.
  template <typename Table, typename Insert>
  void measure_exact(const char* name, Insert insert) {
    Table table;
    const auto each = [&](Keys all, auto work) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (i + 16 < all.size()) table.prefetch(all[i + 16]);
        work(i, all[i]);
      }
    };
    const double insert_ns = ns_for_all([&] {
      table.reserve(keys.size());
      each(keys, [&](std::size_t, Fingerprint key) { insert(table, key); });
    });
    report(name, insert_ns, table.capacity() * (sizeof(typename Table::value_type) + 1),
           [&](Keys asked, Answers found) {
             each(asked, [&](std::size_t i, Fingerprint key) { found[i] = table.contains(key); });
           });
    fmt::print(",\"remove\":{}}}\n", ns_for_all([&] {
                 each(keys, [&](std::size_t, Fingerprint key) { table.erase(key); });
               }));
  }

  void measure_static() {
    std::optional<XorFilter> plain;
    const double plain_ns = ns_for_all([&] { plain.emplace(keys); });
    report("xor", plain_ns, plain->bytes().count,
           [&](Keys asked, Answers found) { plain->may_contain(asked, found); });
    fmt::print("}}\n");

    std::vector<std::uint32_t> values(keys.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 16;
    std::optional<BloomierFilter> labelled;
    const double labelled_ns = ns_for_all([&] { labelled.emplace(keys, values); });
    report("bloomier", labelled_ns, labelled->bytes().count, [&](Keys asked, Answers found) {
      labelled->find(asked, values);
      std::transform(values.begin(), values.end(), found.begin(),
                     [](std::uint32_t value) { return value != BloomierFilter::kAbsent; });
    });
    fmt::print("}}\n");
  }

  std::vector<Fingerprint> keys;
  std::vector<Fingerprint> queries;
  std::vector<std::uint8_t> answers = std::vector<std::uint8_t>(keys.size());
  std::size_t present = 0;
};

void measure_all(std::size_t count) {
  Trial trial(count);
  FileJournal journal;
  trial.measure("bloom", *std::make_unique<BloomFilter>(count, kRate));
  trial.measure("scalable", *std::make_unique<ScalableFilter>(FilterOptions{}, journal));
  trial.measure("counting", *std::make_unique<CountingFilter>(count, kRate));
  trial.measure("cuckoo", *std::make_unique<CuckooFilter>(count, kRate));
  trial.measure_static();
  trial.measure_exact<absl::flat_hash_set<Fingerprint, LowBits>>(
      "set", [](auto& table, Fingerprint key) { table.insert(key); });
  trial.measure_exact<absl::flat_hash_map<Fingerprint, std::uint32_t, LowBits>>(
      "map", [](auto& table, Fingerprint key) { ++table[key]; });
}

}  // namespace
}  // namespace bloomfront::bench

int main(int argc, char** argv) try {
  bloomfront::bench::measure_all(argc > 1 ? std::stoull(argv[1]) : 10'000'000);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
