#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "frontier/protocol/endpoint.h"
#include "frontier/protocol/keys.h"

namespace bloomfront {

struct WorkerOptions {
  Endpoint frontier;
  std::optional<ClientKeys> keys;
  std::filesystem::path directory;  // WARC files go to its warc/.
  std::string name;
  std::uint32_t connections = 0;
  bool quiet = false;
};

// Works for a frontier until its crawl ends or a signal comes, and returns the exit status. Throws
// when it cannot go on, after telling the frontier. It takes over the process's signals.
[[nodiscard]] int run_worker(const WorkerOptions& options);

}  // namespace bloomfront
