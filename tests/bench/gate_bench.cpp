// gate_bench URLS DIRECTORY: what a gate with default options costs besides admission.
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
      "\"hundred_rules_ns\":{}}}\n",
      start, rebuild.seconds(), load.seconds(), steps.longest_seconds(), ns_to_match(1),
      ns_to_match(100));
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
