#pragma once

#include <filesystem>
#include <optional>

#include "config/listing.h"
#include "frontier/protocol/endpoint.h"
#include "frontier/server/seed_reader.h"
#include "frontier/server/summary.h"

namespace bloomfront {

struct ServerOptions {
  std::filesystem::path directory;
  std::optional<Endpoint> listen;  // Beside the directory's own socket.
  std::size_t local_workers = 0;
  LaneId priority = 0;  // Of the seeds.
  bool keep_running = false;
  bool from_now = false;
  bool retry_failed = false;
  GivenSettings given;
};

// Runs a frontier until its crawl ends, and takes over the process's signals. Throws if it cannot
// start or go on; whatever it had acknowledged is then stored.
[[nodiscard]] Summary run_frontier(const Settings& settings, const ServerOptions& options,
                                   SeedReader& seeds);

}  // namespace bloomfront
