#include "frontier/cli/commands.h"
#include "frontier/cli/run_command.h"

namespace bloomfront {

Command frontier_command() {
  return {
      .name = "frontier",
      .summary = "Run a frontier for workers that you start",
      .description =
          "The same as crawl, but it starts no workers. Run bloomfront-worker here or on other "
          "machines, before or after it. They get their settings from the frontier, and exit when "
          "the crawl ends.",
      .operands = {"[URL...]", 0, Operands::kMany},
      .flags = run_flags(),
      .sections = all_sections(),
      .json = true,
      .examples =
          {{"For workers on this machine",
            "bloomfront frontier https://example.org/ --dir site & bloomfront-worker --dir site"},
           {"For workers elsewhere",
            "bloomfront frontier --seeds seeds.txt --listen 'tcp://*:7400' --server.key "
            "frontier.key --server.allow worker.pub"}},
      .run = [](const Arguments& arguments) { return run_crawl_or_frontier(arguments, 0); }};
}

}  // namespace bloomfront
