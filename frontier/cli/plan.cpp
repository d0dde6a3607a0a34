#include <fmt/core.h>

#include <stdexcept>

#include "config/plan_report.h"
#include "config/values.h"
#include "filter/logs/text.h"
#include "filter/replay/census.h"
#include "frontier/cli/commands.h"

namespace bloomfront {
namespace {

constexpr std::uint64_t kLongestMeanUrl = 4096;

Workload workload_of(const Arguments& arguments) {
  if (arguments.has("urls") == !arguments.operands().empty()) {
    throw std::invalid_argument(
        "plan needs either --urls N or a log (- for standard input), as in: bloomfront plan --urls "
        "50M");
  }
  const Settings& settings = arguments.settings();
  const std::optional<std::uint64_t> url_length = arguments.count("url-length", 1, kLongestMeanUrl);
  Workload workload{.urls = arguments.count("urls", 1, kMaxCapacity).value_or(0)};
  if (workload.urls == 0) {
    const Census census = take_census(arguments.operands(), log_options(arguments), settings.url,
                                      settings.expiry.rules, !arguments.has("quiet"));
    for (const std::string& note : census.notes) fmt::print(stderr, "{}\n", visible(note));
    if (census.distinct == 0) {
      throw std::runtime_error(
          "the logs hold no URL; `bloomfront replay` shows why lines are invalid");
    }
    workload = {census.distinct, census.expiring, std::min(census.mean_length, kLongestMeanUrl)};
  } else if (!settings.expiry.rules.empty() && !arguments.has("expiring")) {
    fmt::print(
        stderr,
        "This plan has no expiring URLs. Say how many match expiry.rule with --expiring N.\n");
  }
  workload.url_length = url_length.value_or(workload.url_length);
  workload.expiring = arguments.count("expiring", 0, workload.urls).value_or(workload.expiring);
  return workload;
}

int run_plan(const Arguments& arguments) {
  const Settings& settings = arguments.settings();
  const std::optional<Bytes> budget = arguments.bytes("memory");
  const std::optional<std::string> file = arguments.text("write");
  const Workload workload = workload_of(arguments);

  const OpenChoices open{.error_rate = !arguments.given("filter.error-rate"),
                         .expiring_filter = !arguments.given("expiry.filter")};
  const Plan plan =
      budget || file ? best_plan(settings, workload, budget, open) : make_plan(settings, workload);
  if (plan.expiry.filter != settings.expiry.filter) {
    fmt::print(stderr, "This plan takes expiry.filter = cuckoo, which is smaller.\n");
  }
  if (plan.filter.error_rate != settings.filter.error_rate) {
    fmt::print(stderr,
               "The default error rate of {} does not fit in {}; {} is the lowest that does.\n",
               spell_number(settings.filter.error_rate), format_bytes(*budget),
               spell_number(plan.filter.error_rate));
  }
  if (file == "-") {
    fmt::print("{}", plan_as_ini(plan));
    return 0;
  }
  if (file) write_plan(plan, *file);
  if (arguments.json()) {
    fmt::print("{}\n", plan_as_json(plan).str());
    return 0;
  }
  fmt::print("{}", plan_as_text(plan));
  if (file) {
    fmt::print("\nWrote {0}. Use it with --config {0}\n", *file);
  } else if (const Plan best = best_plan(settings, workload, std::nullopt);
             best.peak_bytes.count < plan.peak_bytes.count / 10 * 9) {
    fmt::print("\nfilter.capacity = {} would need only {}; --write FILE saves that.\n",
               format_count(best.filter.capacity), format_bytes(best.peak_bytes));
  }
  return 0;
}

}  // namespace

Command plan_command() {
  return {
      .name = "plan",
      .summary = "Predict a crawl's memory, disk and wrong drops",
      .description =
          "Works out how the filter would grow under these settings, without building it.\n"
          "With --memory or --write it describes the best settings instead: one stage that holds "
          "every URL. "
          "If that passes --memory, it takes the cuckoo filter for expiring URLs, and then the "
          "lowest error rate that fits, up to 1%. It keeps either setting if you give it.",
      .operands = {"[LOG...]", 0, Operands::kMany},
      .flags = with_log_flags(
          {{"urls", "N",
            "How many distinct URLs the crawl finds. Without it, those of the logs are counted."},
           {"expiring", "N", "How many of them match an expiry.rule. Those of logs are counted."},
           {"url-length", "N",
            "Their mean length in bytes, for the disk and the exact set. Default: 80, or that of "
            "the logs."},
           {"memory", "SIZE", "Choose settings that keep each frontier's filter within this."},
           {"write", "FILE", "Save the best settings as an INI file."},
           {"quiet", "", "Show no progress.", false, 'q'}}),
      .sections = {"filter", "expiry", "url", "cluster"},
      .json = true,
      .examples = {{"What the defaults cost", "bloomfront plan --urls 50M"},
                   {"The best settings for a budget",
                    "bloomfront plan --urls 1e9 --memory 4GB --write big.ini"},
                   {"For as many URLs as last month's crawl found",
                    "bloomfront plan crawl.log.gz"}},
      .run = run_plan};
}

}  // namespace bloomfront
