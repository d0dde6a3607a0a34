#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "frontier/core/frontier.h"
#include "frontier/server/mailbox.h"
#include "frontier/server/nats.h"

namespace bloomfront {

// Carries a shard's messages over NATS, on threads of its own. What it cannot send it drops, since
// the core sends everything again until it is confirmed.
class ShardLink {
 public:
  // Both are called on the event loop.
  using Say = std::function<void(const std::string& message)>;
  using Answered = std::function<void(const std::string& peer, const wire::Reply& reply)>;

  // A refusal, by NATS or by the cluster, is thrown out of the mailbox.
  ShardLink(Frontier& frontier, Mailbox& mailbox, Say say, Answered answered);
  ~ShardLink();

  void send(std::vector<ShardMessage>& messages);
  // Completes this shard's answer to `status` or `check` with those of the others.
  void ask(std::vector<ClusterQuestion>& questions);

 private:
  [[nodiscard]] std::string subject(std::string_view kind, ShardId shard) const;
  // Runs `step` until the link closes, with a pause after each failure.
  void repeat(const std::function<void()>& step);
  void send_step();
  void receive_step();
  void ask_step();
  void connect();
  void join();
  void transmit(const ShardMessage& message);
  void deliver(ShardMessage::Kind kind, std::string bytes);
  [[nodiscard]] std::optional<wire::Reply> ask_shard(ShardId shard, const wire::Request& request);

  Frontier& frontier_;
  const Settings& settings_;
  const Cluster& cluster_;
  Mailbox& mailbox_;
  Say say_;
  Answered answered_;
  Nats::Connect* connect_;
  std::string name_;

  std::unique_ptr<Nats> nats_;  // Set once, before `connected_`.
  std::atomic<bool> connected_ = false;
  bool joined_ = false;
  bool outage_told_ = false;
  Instant next_verdict_read_{};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<ShardMessage> outgoing_;
  std::deque<ClusterQuestion> questions_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace bloomfront
