#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"

namespace bloomfront {

Command resume_command() {
  return {.name = "resume",
          .summary = "Let a paused crawl go on",
          .description = "To resume a crawl that has stopped, run its own command again.",
          .flags = address_flags(),
          .json = true,
          .examples = {{"Go on after a pause", "bloomfront resume --dir crawl-example.org"}},
          .run = [](const Arguments& arguments) {
            return steer(arguments, wire::Control::RESUME, "Resumed.");
          }};
}

}  // namespace bloomfront
