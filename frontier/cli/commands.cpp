#include "frontier/cli/commands.h"

namespace bloomfront {

std::vector<Command> all_commands() {
  return {
      // Crawling.

      // Steering a crawl.

      // Logs.

      // Blocklists.

      // Settings and keys.
      config_command(),
      keygen_command(),
  };
}

}  // namespace bloomfront
