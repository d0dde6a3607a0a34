#include <fmt/core.h>

#include "config/listing.h"
#include "frontier/cli/commands.h"

namespace bloomfront {
namespace {

int run_config(const Arguments& arguments) {
  const Configuration& configuration = arguments.configuration();
  fmt::print("{}", arguments.json() ? listing_as_json(configuration).str() + '\n'
                                    : listing_as_ini(configuration));
  return 0;
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .summary = "Print the settings in force, and where each came from",
          .description =
              "The output is a valid INI file. Passwords and header values are replaced by stars.",
          .sections = all_sections(),
          .json = true,
          .examples = {{"Start a file from the defaults", "bloomfront config > crawl.ini"},
                       {"Check a file, with one value changed",
                        "bloomfront config --config crawl.ini --scope.max-pages 100"}},
          .run = run_config};
}

}  // namespace bloomfront
