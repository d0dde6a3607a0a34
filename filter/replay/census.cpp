#include "filter/replay/census.h"

#include <fmt/core.h>

#include "filter/replay/block_pipeline.h"
#include "filter/replay/exact_truth.h"
#include "filter/replay/log_source.h"
#include "filter/seen/lifetime_rules.h"

namespace bloomfront {
namespace {

struct CensusBlock {
  LogBlock log;
  std::vector<Sighting> sightings;
};

}  // namespace

Census take_census(const std::vector<std::string>& paths, const LogOptions& options,
                   const KeyRules& rules, const std::vector<ExpiryRule>& expiry, bool progress) {
  ReplayReport read;
  ProgressLine progress_line(progress);
  LogSource source(paths, options, progress_line, read);
  const LifetimeRules lifetimes(expiry);
  const std::uint64_t seed = random_seed();
  std::vector<CensusBlock> blocks(pipeline_slots());
  ExactTruth truth;
  std::uint64_t url_bytes = 0;

  // The truth counts each period apart, so expiring URLs are given one of their own.
  const auto hash = [&](std::size_t slot) {
    CensusBlock& block = blocks[slot];
    block.log.parse();
    block.sightings.clear();
    std::string scratch;
    for (const UrlView& url : block.log.urls) {
      const std::string_view key = dedup_key(url, rules, scratch);
      const bool expires = !expiry.empty() && lifetimes.lifetime(key);
      block.sightings.push_back({fingerprint_of(key, seed), 0, expires, 1, Sighting::kForever});
    }
  };
  const auto record = [&](std::size_t slot) {
    const CensusBlock& block = blocks[slot];
    for (const Sighting& sighting : block.sightings) truth.add(sighting);
    for (const UrlView& url : block.log.urls) url_bytes += url.text.size();
    read.urls += block.log.urls.size();
    read.invalid += block.log.batch.bad.size();
  };
  BlockPipeline{.fill = [&](std::size_t slot) { return source.next(blocks[slot].log); },
                .stages = {{false, hash}, {true, record}},
                .interrupt = [&] { source.interrupt(); }}
      .run();

  Verdict verdict = truth.judge(progress_line);
  verdict.periods.resize(2);
  if (read.invalid > 0 && read.urls > 0) {
    read.notes.push_back(
        fmt::format("Lines without an http(s) URL: {}. `bloomfront replay` shows why.",
                    format_count(read.invalid)));
  }
  return {.distinct = verdict.periods[0].distinct + verdict.periods[1].distinct,
          .expiring = verdict.periods[1].distinct,
          .mean_length = read.urls == 0 ? 0 : (url_bytes + read.urls / 2) / read.urls,
          .notes = std::move(read.notes)};
}

}  // namespace bloomfront
