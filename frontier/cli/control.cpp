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
