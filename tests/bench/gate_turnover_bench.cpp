// gate_turnover_bench LIVE TURNOVERS: a gate at 1e-4 grows from nothing to LIVE expiring URLs,
// which are then all replaced TURNOVERS times. The rate is high so that it can be measured.
#include <fmt/core.h>

#include <string>

#include "filter/bloom/file_journal.h"
#include "filter/seen/gate.h"
#include "tests/bench/filter_workload.h"
#include "tests/support/keys.h"
#include "tests/support/queue_expiry_log.h"

namespace bloomfront::bench {
namespace {

void turn_over(const char* name, ExpiryOptions::Filter kind, std::uint64_t live,
               std::uint64_t turnovers) {
  FileJournal journal;
  testing::QueueExpiryLog log;
  Gate gate({.error_rate = 1e-4, .seed = 1}, {.filter = kind}, {journal, &log});
  const std::vector<std::uint8_t> expiring(kBatch, 1);
  std::vector<std::uint8_t> admitted(kBatch);
  std::uint64_t offered = 0;
  std::uint64_t dropped = 0;
  Stopwatch watch;
  const auto offer_until = [&](std::uint64_t total) {
    for (; offered < total; offered += kBatch) {
      const auto urls = testing::numbered_keys(offered, kBatch);
      watch.time([&] {
        dropped += kBatch - gate.admit(urls, expiring, admitted);
        gate.expire(log.trim_to(live));
      });
    }
  };
  const auto measured_rate = [&] {
    constexpr std::uint64_t kProbes = 2'000'000;
    double found = 0;
    for (std::uint64_t i = 0; i < kProbes; ++i) {
      found += gate.may_contain(testing::numbered_key(testing::kStrangers + i), true);
    }
    return found / kProbes;
  };

  offer_until(live);
  const double grown_rate = measured_rate();
  const Bytes grown_bytes = gate.stats().expiring.bytes;
  offer_until(live * (turnovers + 1));
  const auto forgotten = std::count_if(log.live.begin(), log.live.end(), [&](Fingerprint url) {
    return !gate.may_contain(url, true);
  });
  const ExpiringStats stats = gate.stats().expiring;
  fmt::print(
      "{{\"name\":\"{}\",\"ns\":{},\"longest_wait_s\":{},\"grown_rate\":{},\"final_rate\":{},"
      "\"drop_rate\":{},\"grown_bytes\":{},\"final_bytes\":{},\"stuck\":{},\"forgotten\":{}}}\n",
      name, watch.ns_each(offered), watch.longest_seconds(), grown_rate, measured_rate(),
      static_cast<double>(dropped) / offered, grown_bytes.count, stats.bytes.count,
      stats.stuck_counters, forgotten);
}

}  // namespace
}  // namespace bloomfront::bench

int main(int argc, char** argv) try {
  using Filter = bloomfront::ExpiryOptions::Filter;
  const std::uint64_t live = argc > 1 ? std::stoull(argv[1]) : 1'000'000;
  const std::uint64_t turnovers = argc > 2 ? std::stoull(argv[2]) : 100;
  bloomfront::bench::turn_over("counting", Filter::kCounting, live, turnovers);
  bloomfront::bench::turn_over("cuckoo", Filter::kCuckoo, live, turnovers);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
