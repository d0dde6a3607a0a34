#pragma once

#include <optional>

#include "frontier/core/crawl_state.h"
#include "frontier/protocol/listener.h"

namespace bloomfront {

// These read the files that the settings name. They throw std::invalid_argument.

// The blocklists, the certificates and a fresh identity.
[[nodiscard]] RunOptions load_run_options(const Settings& settings);
// Nothing without server.key.
[[nodiscard]] std::optional<ServerKeys> load_server_keys(const Settings::Server& settings);

}  // namespace bloomfront
