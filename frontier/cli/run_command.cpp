#include "frontier/cli/run_command.h"

#include <fmt/core.h>

#include "frontier/cli/commands.h"
#include "frontier/server/server.h"
#include "frontier/server/status_text.h"
#include "frontier/server/web/status_json.h"
#include "frontier/store/directory.h"

namespace bloomfront {
namespace {

constexpr int kExitInterrupted = 130;

std::filesystem::path directory_for(const Arguments& arguments, SeedReader& seeds) {
  const std::optional<std::string> given = arguments.text("dir");
  const std::string_view lines = seeds.front();
  if (lines.empty()) {
    const bool waits = arguments.has("keep-running") || arguments.settings().cluster.shards;
    if (given && (waits || Directory::holds_crawl(*given))) return *given;
    if (waits) return "crawl-frontier";
    throw std::invalid_argument(
        (given ? *given + " holds no crawl, so " : "") +
        "there is nothing to crawl: give a URL or --seeds FILE, the --dir of a crawl to resume, or "
        "--keep-running to wait for `bloomfront add`");
  }
  if (given) return *given;
  std::string scratch;
  const std::string name =
      "crawl-" + std::string(parse_url(lines.substr(0, lines.find('\n')), scratch).value().host());
  const std::optional<std::uint32_t> shard = arguments.settings().cluster.shard;
  return shard ? fmt::format("{}-shard-{}", name, *shard) : name;
}

}  // namespace

std::vector<Flag> run_flags() {
  return with_log_flags({
      {"seeds", "FILE", "Read seeds from a list, table or log; - is standard input.", true},
      {"dir", "DIR", "Where the crawl is kept. The default is crawl-<first host>."},
      {"listen", "ENDPOINT",
       "Also listen on tcp://HOST:PORT or ipc://PATH. Off loopback this needs server.key and "
       "server.allow."},
      {"priority", "N", "The seeds' priority, from 0 to 9. Higher goes first."},
      {"keep-running", "", "Do not end when the queue is empty: wait for `add` and for expiries."},
      {"retry-failed", "", "Queue again the URLs that failed in earlier runs."},
      {"from-now", "", "Accept a wider scope, for links found from now on."},
  });
}

int run_crawl_or_frontier(const Arguments& arguments, std::size_t local_workers) {
  SeedReader seeds(arguments.operands(), arguments.texts("seeds"), log_options(arguments));
  ServerOptions options{
      .directory = directory_for(arguments, seeds),
      .local_workers = local_workers,
      .priority = static_cast<LaneId>(arguments.count("priority", 0, kMaxPriority).value_or(0)),
      .keep_running = arguments.has("keep-running"),
      .from_now = arguments.has("from-now"),
      .retry_failed = arguments.has("retry-failed"),
      .given = given_settings(arguments.configuration())};
  if (const auto endpoint = arguments.text("listen")) options.listen = parse_endpoint(*endpoint);
  const Summary summary = run_frontier(arguments.settings(), options, seeds);

  if (arguments.json()) {
    fmt::print("{}\n", status_json(summary.status).add("dir", options.directory.string()).str());
  }
  if (!summary.error.empty()) throw std::runtime_error(summary.error);
  if (!arguments.json() && summary.status.stages_size() > 0) {
    fmt::print("{}{:<10}{}\n{:<10}{}\n", status_text(summary.status, false), "Time",
               format_duration(Millis(summary.status.uptime_ms())), "Records",
               (options.directory / "crawl.jsonl").string());
  }
  for (const std::string& note : summary.notes)
    fmt::print(arguments.json() ? stderr : stdout, "{}\n", note);
  return summary.status.end_reason() == end_reason::kInterrupted ? kExitInterrupted : 0;
}

}  // namespace bloomfront
