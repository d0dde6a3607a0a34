#include "frontier/cli/commands.h"

namespace bloomfront {

std::vector<Command> all_commands() {
  return {
      // Crawling.
      crawl_command(),
      frontier_command(),

      // Steering a crawl.
      status_command(),
      add_command(),
      check_command(),
      pause_command(),
      resume_command(),
      stop_command(),
      delay_command(),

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
