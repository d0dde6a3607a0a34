#include "frontier/server/cluster_answers.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontier/core/inspect.h"

namespace bloomfront {
namespace {

constexpr int kChecksPerRequest = 50;  // So that request and answer fit a NATS message.

void complete_status(ClusterQuestion& question, const Cluster& cluster, const AskShard& ask_shard) {
  wire::Status& sum = *question.reply.mutable_status();
  for (ShardId shard = 0; shard < cluster.shards(); ++shard) {
    if (shard == cluster.self()) continue;
    const std::optional<wire::Reply> reply = ask_shard(shard, question.request);
    reply ? add_status(reply->status(), sum) : sum.add_missing_shards(shard);
  }
}

void complete_check(ClusterQuestion& question, const Cluster& cluster, const AskShard& ask_shard) {
  std::vector<std::vector<wire::Checked::Verdict*>> by_owner(cluster.shards());
  for (wire::Checked::Verdict& verdict : *question.reply.mutable_checked()->mutable_verdicts()) {
    const std::optional<std::string> host = host_named(verdict.url());
    if (host && verdict.invalid().empty()) by_owner[cluster.owner(*host)].push_back(&verdict);
  }
  by_owner[cluster.self()].clear();
  for (ShardId shard = 0; shard < cluster.shards(); ++shard) {
    for (std::span rest(by_owner[shard]); !rest.empty();) {
      const auto part = rest.first(std::min<std::size_t>(rest.size(), kChecksPerRequest));
      rest = rest.subspan(part.size());
      wire::Request request;
      for (const auto* verdict : part) request.mutable_check()->add_urls(verdict->url());
      const std::optional<wire::Reply> reply = ask_shard(shard, request);
      if (!reply || reply->checked().verdicts_size() != request.check().urls_size()) {
        question.reply = error_reply(
            wire::Error::UNAVAILABLE,
            fmt::format("shard {}, which owns {}, does not answer", shard, part[0]->url()));
        return;
      }
      for (std::size_t i = 0; i < part.size(); ++i)
        *part[i] = reply->checked().verdicts(static_cast<int>(i));
    }
  }
}

}  // namespace

void complete_answer(ClusterQuestion& question, const Cluster& cluster, const AskShard& ask_shard) {
  (question.request.has_status() ? complete_status : complete_check)(question, cluster, ask_shard);
  question.reply.set_id(question.request.id());
}

}  // namespace bloomfront
