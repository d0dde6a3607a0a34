#include "frontier/server/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "filter/bloom/units.h"
#include "frontier/server/status_text.h"

namespace bloomfront {
namespace {

constexpr std::size_t kParkedHostsShown = 5;

// "ORIGIN: cause", for the first few.
std::vector<std::string> parked_hosts(const CrawlState& crawl) {
  std::vector<OriginId> parked;
  for (const auto& [origin, trouble] : crawl.health.troubled()) {
    if (trouble.parked) parked.push_back(origin);
  }
  std::sort(parked.begin(), parked.end());
  parked.resize(std::min(parked.size(), kParkedHostsShown));
  std::vector<std::string> lines;
  lines.reserve(parked.size());
  for (const OriginId origin : parked) {
    lines.push_back(
        fmt::format("{}: {}", crawl.queues[origin].name, crawl.health.find(origin)->cause));
  }
  return lines;
}

std::string why_nothing_was_fetched(const CrawlState& crawl, const wire::Status& status) {
  if (const auto parked = parked_hosts(crawl); !parked.empty()) return parked.front();
  if (!crawl.recent_failures.empty()) {
    return crawl.recent_failures.back().url() + ": " + crawl.recent_failures.back().reason();
  }
  if (!crawl.first_skip.empty()) return crawl.first_skip;
  if (status.failed() > 0)
    return "they failed in an earlier run; try them again with --retry-failed";
  if (status.skipped() > 0)
    return "they were skipped in an earlier run; crawl.jsonl names the rule";
  return status.refused().empty() ? "there were none" : counts_text(status.refused());
}

std::string why_it_ended(const wire::Status& status, const std::filesystem::path& directory) {
  const std::string& reason = status.end_reason();
  if (reason == end_reason::kFinished) {
    return status.scheduled() == 0 ? "Finished: nothing is left to fetch."
                                   : "Finished: nothing is due now. Run the same command later to "
                                     "fetch what has expired.";
  }
  if (reason == end_reason::kPageLimit)
    return "Reached scope.max-pages. Raise it and run again to go on.";
  if (reason == end_reason::kHostPageLimit) {
    return "Reached scope.max-pages-per-host. Raise it and run again to go on.";
  }
  if (reason == end_reason::kParked) {
    return "Only URLs of parked hosts are left. Run the same command to try them again.";
  }
  return fmt::format("{} and saved in {}. Run the same command to resume.",
                     reason == end_reason::kInterrupted ? "Interrupted" : "Stopped",
                     directory.string());
}

std::string why_one_page(const Frontier& frontier, const wire::Status& status) {
  if (!frontier.findings().dead_end.empty()) return frontier.findings().dead_end;
  if (status.skipped() > 0 && !frontier.state().first_skip.empty()) {
    return "its links were skipped, such as " + frontier.state().first_skip;
  }
  if (status.failed() > 0 || status.queued() > 0) return "none of its links could be fetched";
  if (!status.refused().empty())
    return "its links are out of scope: " + counts_text(status.refused());
  return "it links only to itself";
}

void note_expiry(const CrawlState& crawl, const wire::Status& status, Summary& summary) {
  if (crawl.settings.expiry.rules.empty()) return;
  if (!crawl.first_gone.empty()) {
    summary.notes.push_back(fmt::format(
        "Expiring pages that are gone, such as {}, are fetched again only if linked or given as "
        "seeds.",
        crawl.first_gone));
  }
  if (status.scheduled() == 0 && status.queued() == 0 && !crawl.cluster) {
    summary.notes.emplace_back(
        "No URL is scheduled. Check the patterns of expiry.rule, and give the pages as seeds.");
  }
  if (const std::uint64_t stuck = crawl.gate.stats().expiring.stuck_counters; stuck > 0) {
    summary.notes.push_back(
        fmt::format("{} counters of the expiring filter are saturated. The next start clears them.",
                    format_count(stuck)));
  }
}

}  // namespace

Summary summarise(const Frontier& frontier, const std::filesystem::path& directory) {
  const CrawlState& crawl = frontier.state();
  Summary summary{frontier.status(true)};
  const wire::Status& status = summary.status;
  if (crawl.fetched_before > 0) {
    summary.notes.push_back(fmt::format("These counts are of all runs. This one fetched {}.",
                                        format_count(status.fetched() - crawl.fetched_before)));
  }
  summary.notes.push_back(why_it_ended(status, directory));
  for (const std::string& host : parked_hosts(crawl)) summary.notes.push_back("Parked " + host);
  for (const std::string& redirect : frontier.findings().strayed) {
    summary.notes.push_back(fmt::format(
        "The seed {}, on another domain. Give that URL as a seed to crawl it too.", redirect));
  }

  note_expiry(crawl, status, summary);

  const bool ran_out = status.end_reason() == end_reason::kFinished ||
                       status.end_reason() == end_reason::kParked ||
                       status.end_reason() == end_reason::kPageLimit;
  if (!frontier.worker_error().empty()) {
    summary.error =
        frontier.worker_error() + "; the crawl is saved, so mend that and run the same command";
  } else if (ran_out && !crawl.cluster && status.fetched() == 0) {
    summary.error = "no seed could be fetched: " + why_nothing_was_fetched(crawl, status);
  } else if (status.end_reason() == end_reason::kFinished && !crawl.cluster &&
             status.fetched() == 1 && frontier.findings().any_answer) {
    summary.notes.push_back(
        fmt::format("Only one page was fetched: {}.", why_one_page(frontier, status)));
  }
  return summary;
}

std::string why_waiting(const Frontier& frontier, const wire::Status& status) {
  const CrawlState& crawl = frontier.state();
  if (status.state() != "running") return status.state();
  if (crawl.cluster && !crawl.cluster->joined()) return "waiting for NATS";
  if (status.workers().empty()) return "waiting for a worker";
  if (crawl.workers.in_flight() > 0) return {};
  if (crawl.cluster) {
    const std::vector<ShardId> silent = crawl.cluster->silent(crawl.now.steady);
    if (!silent.empty()) return fmt::format("waiting for shard {}", fmt::join(silent, ", "));
  }
  for (const auto& [origin, trouble] : crawl.health.troubled()) {
    if (trouble.rounds > 0 && !trouble.parked) {
      return fmt::format("waiting for {} ({})", crawl.queues[origin].name, trouble.cause);
    }
  }
  return {};
}

}  // namespace bloomfront
