#include "filter/replay/dedup.h"

#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "frontier/cli/commands.h"

namespace bloomfront {
namespace {

int run_dedup(const Arguments& arguments) {
  using Mode = DedupOptions::Mode;
  if (arguments.has("raw") && arguments.has("canonical")) {
    throw std::invalid_argument("give --raw or --canonical, not both");
  }
  if (arguments.text("state") == "") throw std::invalid_argument("--state needs a directory");
  std::signal(SIGPIPE, SIG_IGN);
  dedup({.paths = arguments.operands(),
         .mode = arguments.has("raw")         ? Mode::kRaw
                 : arguments.has("canonical") ? Mode::kCanonical
                                              : Mode::kUrls,
         .filter = arguments.settings().filter,
         .fit_capacity = !arguments.given("filter.capacity"),
         .rules = arguments.settings().url,
         .state = arguments.text("state").value_or(""),
         .output = STDOUT_FILENO,
         .progress = !arguments.has("quiet") && ::isatty(STDOUT_FILENO) == 0});
  return 0;
}

}  // namespace

Command dedup_command() {
  return {.name = "dedup",
          .summary = "Print each line the first time that it is seen",
          .description =
              "Reads plain, gzip or zstd files, or standard input, and keeps the order of the "
              "lines. Two spellings of one URL count as the same line; a line that is no URL is "
              "compared as text.\n"
              "A repeat is never printed. A new line is taken for a repeat less often than "
              "filter.error-rate.",
          .operands = {"[FILE...]", 0, Operands::kMany},
          .flags = {{"canonical", "", "Print URLs in their standard form, without the fragment."},
                    {"raw", "", "Compare any text byte for byte."},
                    {"state", "DIR", "Remember the printed lines here, from run to run."},
                    {"quiet", "", "Show no progress.", false, 'q'}},
          .sections = {"filter", "url"},
          .examples = {{"The distinct URLs of two lists", "bloomfront dedup a.txt b.txt.gz"},
                       {"Only what no earlier day had", "bloomfront dedup --state seen today.txt"},
                       {"First visits, as they happen",
                        "tail -f ids.log | bloomfront dedup --raw --state visitors"}},
          .run = run_dedup};
}

}  // namespace bloomfront
