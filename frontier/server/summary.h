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

// Lines for people. `detailed` adds workers, hosts and failures.
[[nodiscard]] std::string status_text(const wire::Status& status, bool detailed);
// Such as "3 outside scope.span, 1 in scope.exclude".
[[nodiscard]] std::string counts_text(
    const google::protobuf::RepeatedPtrField<wire::Count>& counts);

}  // namespace bloomfront
