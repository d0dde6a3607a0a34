#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"

namespace bloomfront {

Command stop_command() {
  return {.name = "stop",
          .summary = "End a running crawl cleanly",
          .description =
              "The frontier waits for fetches that are under way, saves, and exits with "
              "status 0. Its workers exit too.",
          .flags = address_flags(),
          .json = true,
          .examples = {{"Stop a crawl", "bloomfront stop --dir crawl-example.org"}},
          .run = [](const Arguments& arguments) {
            return steer(arguments, wire::Control::STOP,
                         "Stopping once what is in flight has finished.");
          }};
}

}  // namespace bloomfront
