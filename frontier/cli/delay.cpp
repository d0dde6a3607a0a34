#include <fmt/core.h>

#include "config/values.h"
#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"
#include "frontier/core/inspect.h"

namespace bloomfront {
namespace {

int run_delay(const Arguments& arguments) {
  const std::optional<std::string> host = host_named(arguments.operands()[0]);
  if (!host)
    throw std::invalid_argument("\"" + arguments.operands()[0] +
                                "\" is no host; write one such as example.org");
  const Millis delay = parse_duration(arguments.operands()[1]);
  wire::Control control;
  control.set_action(wire::Control::SET_DELAY);
  control.set_host(*host);
  control.set_delay_ms(delay.count());
  return steer(arguments, control,
               fmt::format("The delay of {} is {} for the rest of this run.", *host,
                           format_duration(delay)));
}

}  // namespace

Command delay_command() {
  return {.name = "delay",
          .summary = "Change one host's delay in a running crawl",
          .description =
              "It lasts for this run; a [host NAME] section in the settings lasts for good. "
              "A longer Crawl-delay in robots.txt still holds.",
          .operands = {"HOST DURATION", 2, 2},
          .flags = address_flags(),
          .json = true,
          .examples = {{"Slow down on one host",
                        "bloomfront delay example.org 10s --dir crawl-example.org"}},
          .run = run_delay};
}

}  // namespace bloomfront
