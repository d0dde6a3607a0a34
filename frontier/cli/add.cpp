#include <fmt/core.h>

#include "config/json_writer.h"
#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"
#include "frontier/core/entry.h"
#include "frontier/server/seed_reader.h"
#include "frontier/server/status_text.h"

namespace bloomfront {
namespace {

int run_add(const Arguments& arguments) {
  std::vector<std::string> urls;
  std::vector<std::string> files;
  for (const std::string& word : arguments.operands()) {
    std::error_code ignored;
    (word == "-" || std::filesystem::exists(word, ignored) ? files : urls).push_back(word);
    if (!urls.empty() && urls.back().find(':') == std::string::npos) {
      throw std::invalid_argument(
          "\"" + word + "\" is neither a file nor a URL that starts with http:// or https://");
    }
  }
  if (arguments.operands().empty()) files.emplace_back("-");
  const auto priority =
      static_cast<std::uint32_t>(arguments.count("priority", 0, kMaxPriority).value_or(0));

  SeedReader seeds(urls, files, log_options(arguments));
  const wire::Added added = CrawlAccess(crawl_address(arguments)).add_all([&](wire::Add& add) {
    add.set_priority(priority);
    add.mutable_urls()->assign(seeds.front());
    seeds.pop();
    return !add.urls().empty();
  });

  if (arguments.json()) {
    JsonObject refused;
    for (const wire::Count& count : added.refused()) refused.add(count.name(), count.count());
    fmt::print("{}\n", JsonObject()
                           .add("admitted", added.admitted())
                           .add("seen", added.seen())
                           .add("forwarded", added.forwarded())
                           .add("invalid", seeds.invalid())
                           .add("refused", refused)
                           .str());
    return 0;
  }
  fmt::print("{} queued, {} seen before", format_count(added.admitted()),
             format_count(added.seen()));
  if (added.forwarded() > 0)
    fmt::print(", {} stored for other shards", format_count(added.forwarded()));
  if (seeds.invalid() > 0) fmt::print(", {} not URLs", format_count(seeds.invalid()));
  fmt::print("{}{}\n", added.refused().empty() ? "" : ", ", counts_text(added.refused()));
  return 0;
}

}  // namespace

Command add_command() {
  return {
      .name = "add",
      .summary = "Give a running crawl more seeds",
      .description =
          "It returns once the frontier has stored them. Like all seeds they widen the "
          "scope, and are not fetched again if they were seen before. A file may be a "
          "list, a table or a log; without one it reads standard input.",
      .operands = {"[FILE|URL...]", 0, Operands::kMany},
      .flags =
          with_log_flags(address_flags({{"priority", "N", "From 0 to 9. Higher goes first."}})),
      .json = true,
      .examples = {{"Add a list", "bloomfront add more.txt --dir crawl-example.org"},
                   {"Fetch one page next", "bloomfront add https://example.org/new --priority 9"}},
      .run = run_add};
}

}  // namespace bloomfront
