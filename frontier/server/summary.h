#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "frontier/core/frontier.h"

namespace bloomfront {

// How a run ended, for the user.
struct Summary {
  wire::Status status;
  std::vector<std::string> notes;  // Why it ended, and what to do next.
  std::string error;               // Why it could not do its job; empty if it could.
};

[[nodiscard]] Summary summarise(const Frontier& frontier, const std::filesystem::path& directory);

// Why a running crawl finishes nothing just now; empty if there is no cause to name.
[[nodiscard]] std::string why_waiting(const Frontier& frontier, const wire::Status& status);

}  // namespace bloomfront
