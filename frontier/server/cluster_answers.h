#pragma once

#include <functional>
#include <optional>

#include "frontier/core/frontier.h"

namespace bloomfront {

// Nothing if the shard does not answer.
using AskShard = std::function<std::optional<wire::Reply>(ShardId, const wire::Request&)>;

// Completes this shard's answer to `status` or `check` with those of the others.
void complete_answer(ClusterQuestion& question, const Cluster& cluster, const AskShard& ask_shard);

}  // namespace bloomfront
