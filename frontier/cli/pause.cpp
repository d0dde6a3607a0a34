#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"

namespace bloomfront {

Command pause_command() {
  return {
      .name = "pause",
      .summary = "Have a running crawl hand out nothing more",
      .description = "Fetches that are under way finish. A paused crawl does not end by itself.",
      .flags = address_flags(),
      .json = true,
      .examples = {{"Pause a crawl", "bloomfront pause --dir crawl-example.org"}},
      .run = [](const Arguments& arguments) {
        return steer(arguments, wire::Control::PAUSE, "Paused.");
      }};
}

}  // namespace bloomfront
