// billion_bench URLS: distinct URLs through a gate at 1e-6 and 5 GB, growing from a million. Each
// refusal is a wrong drop. The journal takes 16 bytes a URL in $TMPDIR.
#include <fmt/core.h>

#include <set>
#include <string>

#include "filter/bloom/file_journal.h"
#include "filter/seen/gate.h"
#include "tests/bench/filter_workload.h"

int main(int argc, char** argv) try {
  using namespace bloomfront;
  using namespace bloomfront::bench;
  const std::uint64_t urls = argc > 1 ? std::stoull(argv[1]) : 1'000'000'000;
  const FilterOptions options{.error_rate = 1e-6, .max_memory = Bytes{5'000'000'000}, .seed = 1};
  FileJournal journal;
  Gate gate(options, {}, {journal});

  UrlBatch batch;
  std::vector<Fingerprint> keys;
  std::array<std::uint8_t, kBatch> fresh{};
  Stopwatch watch;
  const auto offer = [&](std::size_t count, auto number_at) {
    const auto texts = batch.fill(count, number_at);
    std::size_t admitted = 0;
    watch.time([&] {
      keys.clear();
      for (const std::string_view url : texts) keys.push_back(gate.fingerprint(url));
      admitted = gate.admit(keys, {}, fresh);
    });
    return admitted;
  };

  // Sampled at each 1% of growth, so that every size counts alike.
  std::uint64_t next_sample = options.capacity;
  std::uint64_t samples = 0;
  double bits_sum = 0;
  double most_bits = 0;
  double highest_rate = 0;
  std::set<std::uint64_t> dropped;
  for (std::uint64_t done = 0; done < urls; done += kBatch) {
    const std::size_t count = std::min(kBatch, urls - done);
    if (offer(count, [&](std::size_t i) { return done + i; }) < count) {
      for (std::size_t i = 0; i < count; ++i) {
        if (fresh[i] == 0) dropped.insert(done + i);
      }
    }
    if (done < next_sample) continue;
    next_sample += next_sample / 100;
    const ChainStats chain = gate.stats().chain;
    highest_rate = std::max(highest_rate, chain.error_rate);
    if (chain.folding) continue;
    const double bits = 8.0 * chain.bytes.count / chain.keys;
    bits_sum += bits;
    most_bits = std::max(most_bits, bits);
    ++samples;
  }
  const double ns = watch.ns_each(urls);
  const GateStats stats = gate.stats();

  // One URL in a hundred is offered again. Only one that was wrongly dropped may pass, after a
  // fold.
  std::uint64_t admitted_again = 0;
  for (std::uint64_t done = 0; done + kBatch <= urls / 100; done += kBatch) {
    offer(kBatch, [&](std::size_t i) { return (done + i) * 100; });
    for (std::size_t i = 0; i < kBatch; ++i) {
      admitted_again += fresh[i] != 0 && !dropped.contains((done + i) * 100);
    }
  }
  fmt::print(
      "{{\"ns\":{},\"longest_wait_s\":{},\"false_drops\":{},\"predicted_false_drops\":{},"
      "\"admitted_again\":{},\"highest_error_rate\":{},\"mean_bits\":{},\"most_bits\":{},"
      "\"bytes\":{},\"peak_resident\":{},\"folds\":{}}}\n",
      ns, watch.longest_seconds(), dropped.size(), stats.predicted_false_drops, admitted_again,
      highest_rate, bits_sum / samples, most_bits, stats.bytes.count, peak_resident_bytes(),
      stats.chain.folds);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
