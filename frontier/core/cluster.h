#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "frontier/core/outbox.h"

namespace bloomfront {

// What shards say to each other. Any message may be lost, late or repeated.
struct ShardMessage {
  enum class Kind : std::uint8_t {
    kLinks,    // To one shard.
    kNote,     // To one shard: the sender's counts, and whether it is idle.
    kVerdict,  // The crawl has ended. Stored, and then given to every shard, its sender too.
  };
  Kind kind{};
  ShardId to = 0;
  std::string bytes;
};

// One shard's part in a cluster: who owns a host, what to send, and when the crawl has ended.
class Cluster {
 public:
  using TakeLinks = std::function<void(std::string_view batch)>;

  Cluster(const Settings& settings, std::uint64_t run, Storage& storage);

  [[nodiscard]] ShardId shards() const { return static_cast<ShardId>(peers_.size()); }
  [[nodiscard]] ShardId self() const { return self_; }
  [[nodiscard]] ShardId owner(std::string_view host) const;
  [[nodiscard]] Outbox& outbox() { return outbox_; }
  [[nodiscard]] const Outbox& outbox() const { return outbox_; }

  // A directory hands out nothing until the cluster has once accepted it as this shard.
  [[nodiscard]] bool joined() const { return joined_; }
  void join();

  void receive(const ShardMessage& message, Instant now, const TakeLinks& take_links);
  // `idle`: this shard has nothing to fetch, and will have nothing until it receives links.
  void advance(bool idle, Instant now, std::vector<ShardMessage>& out);
  [[nodiscard]] Instant next_due() const { return next_notes_; }
  [[nodiscard]] bool ended() const { return ended_run_ == run_; }
  // Shards that have not been heard for some seconds.
  [[nodiscard]] std::vector<ShardId> silent(Instant now) const;

 private:
  struct State {
    std::uint64_t run = 0;
    bool idle = false;
    ShardCounts counts;
    bool operator==(const State&) const = default;
  };
  struct Peer {
    std::deque<std::uint64_t> unconfirmed;  // The last batch of each message on its way.
    Instant progress{};
    Instant heard{};
    std::uint64_t told_received = 0;
    std::optional<State> answer;  // To the present poll.
  };

  static void encode(const State& state, Encoder& out);
  [[nodiscard]] State decode(Decoder& in) const;
  void receive_note(ShardId sender, Decoder& in, Instant now);
  void send_links(ShardId to, Instant now, std::vector<ShardMessage>& out);
  void poll(const State& own, bool repeat, std::vector<ShardMessage>& out);
  void store();

  Storage& storage_;
  Settings::Politeness::Group group_;
  ShardId self_;
  std::uint64_t run_;
  Outbox outbox_;
  std::vector<Peer> peers_;
  bool joined_ = false;
  std::uint64_t ended_run_ = 0;

  Instant next_notes_{};
  std::uint64_t poll_ = 0;  // The newest that shard 0 has begun.
  std::uint64_t told_poll_ = 0;
  bool told_idle_ = false;
  std::vector<State> last_wave_;
  bool announced_ = false;
  std::optional<State> verdict_;  // What it says of this shard.
};

}  // namespace bloomfront
