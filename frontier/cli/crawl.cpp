#include "frontier/cli/commands.h"
#include "frontier/cli/run_command.h"
#include "frontier/server/local_workers.h"

namespace bloomfront {

Command crawl_command() {
  std::vector<Flag> flags = run_flags();
  flags.insert(flags.begin() + 2,
               {"workers", "N",
                "How many local workers. The default is one less than the cores, from 1 to 16."});
  return {
      .name = "crawl",
      .summary = "Crawl sites with local workers",
      .description =
          "Runs a frontier and its workers until nothing is left to fetch. By default it stays on "
          "the seeds' hosts, obeys robots.txt, and waits a second between two requests to a host.\n"
          "DIR gets a line for each URL in crawl.jsonl, and the pages in warc/. Interrupt it at "
          "any time: the same command resumes.",
      .operands = {"[URL...]", 0, Operands::kMany},
      .flags = flags,
      .sections = all_sections(),
      .json = true,
      .examples =
          {{"Crawl a site", "bloomfront crawl https://example.org/"},
           {"Crawl a site of your own at full speed",
            "bloomfront crawl http://localhost:8000/ --politeness.delay 0 "
            "--politeness.host-connections 32"},
           {"Keep its news fresh",
            "bloomfront crawl https://example.org/ --expiry.rule '1h /news/' --keep-running"}},
      .run = [](const Arguments& arguments) {
        return run_crawl_or_frontier(
            arguments, arguments.count("workers", 1, 1024).value_or(default_worker_count()));
      }};
}

}  // namespace bloomfront
