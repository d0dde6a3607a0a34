#include "worker/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "worker/worker.h"

namespace bloomfront {
namespace {

std::string default_worker_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}-{}", host.data(), getpid());
}

int run_worker_command(const Arguments& arguments) {
  const auto connect = arguments.text("connect");
  const auto directory = arguments.text("dir");
  if (!connect && !directory) {
    throw std::invalid_argument(
        "name the frontier with --connect ENDPOINT, or with --dir DIR if it runs on this machine");
  }
  return run_worker({
      .frontier = connect ? parse_endpoint(*connect) : directory_endpoint(*directory),
      .keys = read_client_keys(arguments.text("key").value_or(""),
                               arguments.text("server-key").value_or("")),
      .directory = directory.value_or("."),
      .name = arguments.text("name").value_or(default_worker_name()),
      .connections =
          static_cast<std::uint32_t>(arguments.count("connections", 1, 100'000).value_or(256)),
      .quiet = arguments.has("local"),
  });
}

}  // namespace

Command worker_command() {
  return {
      .name = "bloomfront-worker",
      .summary = "Fetch pages for a bloomfront frontier",
      .description =
          "Takes URLs from a frontier, fetches them, keeps the pages in DIR/warc and reports their "
          "links. The frontier sends the fetch settings. A worker may start before its frontier, "
          "waits through its restarts, and exits when the crawl ends.\n"
          "On SIGTERM or Ctrl-C it finishes the fetches in flight and leaves. A second signal "
          "stops it at once.",
      .flags = {{"connect", "ENDPOINT", "The frontier: HOST:PORT, tcp://HOST:PORT or ipc://PATH."},
                {"dir", "DIR",
                 "Write pages under DIR/warc (default: the current directory). Without --connect, "
                 "also join the frontier that runs on DIR."},
                {"key", "FILE", "This worker's .key file, from `bloomfront keygen`."},
                {"server-key", "FILE", "The frontier's .pub file."},
                {"connections", "N", "Fetch at most N URLs at once (default: 256)."},
                {"name", "NAME", "What `bloomfront status` calls this worker (default: HOST-PID)."},
                {"local", "", "Print errors only, as the workers of `bloomfront crawl` do."}},
      .examples = {{"Help a crawl on this machine", "bloomfront-worker --dir crawl-example.org"},
                   {"Work for a frontier on another machine",
                    "bloomfront-worker --connect frontier.example.org:7400 --dir pages "
                    "--key worker.key --server-key frontier.pub"}},
      .run = run_worker_command,
  };
}

}  // namespace bloomfront
