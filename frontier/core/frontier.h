#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontier/core/crawl_state.h"
#include "frontier/core/dispatcher.h"
#include "frontier/core/intake.h"
#include "frontier/core/reports.h"

namespace bloomfront {

// A `status` or `check` that other shards must complete. `reply` is this shard's part.
struct ClusterQuestion {
  std::string peer;
  wire::Request request;
  wire::Reply reply;
};

// What the caller must do after a batch. Nothing may be sent before the batch has committed.
struct Effects {
  std::vector<Outgoing> replies;
  std::vector<ShardMessage> shard_messages;
  std::vector<ClusterQuestion> questions;
  std::optional<Instant> wake_at;
  bool wants_sync = false;  // Other shards wait for this batch to be durable.
};

// The values of `end_reason`.
namespace end_reason {
inline constexpr std::string_view kFinished = "finished";
inline constexpr std::string_view kPageLimit = "page limit";
inline constexpr std::string_view kHostPageLimit = "page limit per host";
inline constexpr std::string_view kParked = "hosts parked";
inline constexpr std::string_view kStopped = "stopped";
inline constexpr std::string_view kInterrupted = "interrupted";
inline constexpr std::string_view kError = "error";
}  // namespace end_reason

// A whole frontier without sockets, files or clocks: events and the time go in, effects come out.
// Give it any number of events, call settle(), commit the storage's batch, then act on the
// effects. After an exception the batch must not be committed. One thread owns it.
class Frontier {
 public:
  Frontier(const Settings& settings, RunOptions options, Storage& storage, Journal& journal,
           Now now);

  // Any bytes from any client. The reply is among the next effects.
  void receive(std::string_view peer, std::string_view bytes, Now now);
  void receive(std::string_view peer, const wire::Request& request, Now now);
  void receive(const ShardMessage& message, Now now);
  // A command, answered by this shard alone.
  [[nodiscard]] wire::Reply answer(const wire::Request& request, Now now);

  // The run does not end until end_seeds(). While busy(), an expired seed may still count as seen.
  Intake::Result add_seeds(std::string_view urls, LaneId priority, Now now);
  void end_seeds() { seeding_ = false; }
  // A local worker's process has ended, so its leases need not wait for the time-out.
  void worker_died(std::string_view name, bool crashed, Now now);
  // Hands out nothing more, and ends once what is in flight is back; or at once.
  void stop(std::string_view reason, bool at_once = false);
  void joined_cluster() { crawl_.cluster->join(); }
  void synced(std::uint64_t batch);

  Effects& settle(Now now);

  // Catching up on expiries or failed URLs that were due.
  [[nodiscard]] bool busy() const;
  [[nodiscard]] bool stopping() const { return !stop_reason_.empty(); }
  [[nodiscard]] bool ended() const { return ended_; }
  // Set when a local worker could not go on, which stops the crawl.
  [[nodiscard]] const std::string& worker_error() const { return worker_error_; }
  [[nodiscard]] const CrawlState& state() const { return crawl_; }
  [[nodiscard]] const Reports::Findings& findings() const { return reports_.findings(); }
  [[nodiscard]] Gate& gate() { return crawl_.gate; }
  // `detailed` adds the hosts, which takes a pass over them all.
  [[nodiscard]] wire::Status status(bool detailed) const;

 private:
  std::optional<wire::Reply> greet(std::string_view peer, const wire::Request& request);
  std::optional<wire::Reply> exchange(std::string_view peer, const wire::Request& request);
  void take_back_lost_leases(Session& session, const wire::Exchange& exchange);
  void close(Session& session, bool crashed);
  wire::Reply add(const wire::Add& add);
  wire::Reply control(const wire::Control& control);

  [[nodiscard]] bool leasing() const;
  [[nodiscard]] bool out_of_work() const;
  [[nodiscard]] std::string_view natural_end_reason() const;
  void decide_end();
  void plan_waking();

  CrawlState crawl_;
  Intake intake_{crawl_};
  Reports reports_{crawl_, intake_};
  Dispatcher dispatcher_{crawl_};

  std::vector<char> arena_block_ = std::vector<char>(128 << 10);
  std::vector<Outgoing> replies_;
  std::vector<ClusterQuestion> questions_;
  Effects effects_;
  bool seeding_ = true;
  bool paused_ = false;
  bool ended_ = false;
  bool stop_at_once_ = false;
  std::string stop_reason_;
  std::string worker_error_;
};

// Whether one of these URLs, one a line, has a user name or a password.
[[nodiscard]] bool any_credentials(std::string_view urls);
[[nodiscard]] wire::Reply error_reply(wire::Error::Code code, const std::string& message);

}  // namespace bloomfront
