// gate_bench URLS DIRECTORY: what a gate costs to open and save, with many rules, and with many
// stages.
#include <fmt/core.h>

#include <string>

#include "filter/bloom/file_journal.h"
#include "filter/seen/gate.h"
#include "tests/bench/filter_workload.h"
#include "tests/support/keys.h"

namespace bloomfront::bench {
namespace {

double seconds_to_start() {
  Stopwatch watch;
  watch.time([] {
    FileJournal journal;
    std::array<std::uint8_t, 10> admitted{};
    Gate({}, {}, {journal}).admit(testing::numbered_keys(0, admitted.size()), {}, admitted);
  });
  return watch.seconds();
}

double ns_to_match(int rules) {
  ExpiryOptions expiry;
  for (int i = 0; i < rules; ++i) {
    expiry.rules.push_back({std::chrono::hours(1), fmt::format(R"(/(news|feed){}/.*\.html)", i)});
  }
  FileJournal journal;
  const Gate gate({}, expiry, {journal});
  Stopwatch watch;
  return watch.ns_each(offer_half_new(250'000, [&](auto urls) {
    watch.time([&] {
      for (const std::string_view url : urls) {
        if (gate.lifetime(url)) throw std::logic_error("no rule should match");
      }
    });
  }));
}

// Fills a chain to most of `urls` and on to this many stages, then offers it URLs, half of them
// new.
double ns_to_admit(const FilterOptions& options, std::uint64_t urls, std::size_t stages) {
  FileJournal journal;
  Gate gate(options, {}, {journal});
  std::array<std::uint8_t, kBatch> admitted{};
  std::uint64_t next = 0;
  for (; next < urls * 85 / 100 || gate.stats().chain.stages.size() < stages; next += kBatch) {
    gate.admit(testing::numbered_keys(next, kBatch), {}, admitted);
  }
  Stopwatch watch;
  std::uint64_t offered = 0;
  for (std::array<Fingerprint, kBatch> keys; offered < urls / 20; offered += kBatch) {
    for (std::size_t i = 0; i < kBatch; ++i) {
      const std::uint64_t random = detail::mix(offered + i + 1);
      keys[i] = testing::numbered_key(random % 2 == 0 ? next++ : detail::reduce(random, next));
    }
    watch.time([&] { gate.admit(keys, {}, admitted); });
  }
  if (gate.stats().chain.stages.size() != stages) throw std::logic_error("the chain has changed");
  return watch.ns_each(offered);
}

void measure_gate(std::uint64_t urls, const std::filesystem::path& directory) {
  const double start = seconds_to_start();
  const FilterOptions options{.seed = 1};
  FileJournal journal(directory);
  const GateSources sources{journal, nullptr, directory / "snapshot"};
  Gate gate(options, {}, sources);
  std::array<std::uint8_t, kBatch> admitted{};
  for (std::uint64_t done = 0; done < urls; done += kBatch) {
    gate.admit(testing::numbered_keys(done, kBatch), {}, admitted);
  }
  Stopwatch rebuild;
  rebuild.time([&] { const Gate reopened(options, {}, sources); });
  Stopwatch steps;
  const auto writer = gate.begin_snapshot();
  for (bool written = false; !written;) steps.time([&] { written = writer->step(); });
  writer->publish();
  Stopwatch load;
  load.time([&] { const Gate reopened(options, {}, sources); });
  fmt::print(
      "{{\"start\":{},\"rebuild\":{},\"load\":{},\"longest_step\":{},\"one_rule_ns\":{},"
      "\"hundred_rules_ns\":{},\"one_stage_ns\":{},\"default_longest_ns\":{},\"longest_ns\":{}}}\n",
      start, rebuild.seconds(), load.seconds(), steps.longest_seconds(), ns_to_match(1),
      ns_to_match(100), ns_to_admit({.capacity = urls}, urls, 1),
      ns_to_admit({}, urls, options.max_stages + 1),
      ns_to_admit({.capacity = urls / 1000, .max_stages = kMaxStages}, urls, kMaxStages));
}

}  // namespace
}  // namespace bloomfront::bench

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: gate_bench URLS DIRECTORY");
  bloomfront::bench::measure_gate(std::stoull(argv[1]), argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
