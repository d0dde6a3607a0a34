#include "frontier/cli/commands.h"

namespace bloomfront {

std::vector<Command> all_commands() {
  return {
      // Crawling.

      // Steering a crawl.

      // Logs.
      replay_command(),
      dedup_command(),

      // Blocklists.
      blocklist_build_command(),
      blocklist_check_command(),

      // Settings and keys.
      plan_command(),
      config_command(),
      keygen_command(),
  };
}

}  // namespace bloomfront
