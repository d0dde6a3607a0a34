#pragma once

#include <absl/container/flat_hash_set.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "frontier/protocol/connection.h"
#include "worker/pending_reports.h"

namespace bloomfront {

// A worker's side of the protocol: says Hello, holds leases, sends reports until they are
// acknowledged, and starts over when the frontier does. Throws std::runtime_error when the frontier
// will never take this worker. Not thread-safe.
class WorkerSession {
 public:
  using Clock = std::chrono::steady_clock;

  struct Events {
    std::function<void(const wire::FetchSettings&)> welcomed;
    std::function<void(wire::Lease)> leased;
    std::function<void()> abandoned;  // Every lease is void.
    std::function<void(const std::string&)> noticed;
  };

  // Says Hello at once.
  WorkerSession(Connection& connection, std::string name, std::uint32_t capacity, Events events);

  // Sends what is due, and acts on every reply. Afterwards the caller may sleep on the connection's
  // descriptors until wake_at(). `link_changed` says that the second of them is readable.
  void advance(bool link_changed);
  [[nodiscard]] Clock::time_point wake_at() const;

  // For a report that must wait: says whether its host may have its next turn, or wants a pause.
  void give_notice(const wire::Report& report);
  // A report on a lease that is no longer held is dropped.
  void report(wire::Report report);
  // True while so much is unacknowledged that making more reports should wait.
  [[nodiscard]] bool congested() const;

  // Takes no more leases, and leaves once those it holds are reported.
  void drain() { draining_ = true; }
  // Leaves without waiting for leases that are not reported yet.
  void leave(std::string fatal_error = {});

  // The crawl has finished, or the worker has left.
  [[nodiscard]] bool over() const { return over_; }

 private:
  void say_hello(Clock::time_point now);
  void start_over(const std::string& why, Clock::time_point now);
  void watch_link(Clock::time_point now);
  void take(wire::Reply& reply, Clock::time_point now);
  void take_work(std::uint64_t id, wire::Work& work);
  void take_error(std::uint64_t id, const wire::Error& error, Clock::time_point now);
  [[nodiscard]] bool may_send() const;
  [[nodiscard]] bool exchange_due(Clock::time_point now) const;
  void send_exchange(Clock::time_point now);
  void notice_once(const std::string& text);

  // What a frontier's Welcome begins, and a new Hello ends.
  struct Terms {
    std::uint64_t session = 0;
    std::chrono::milliseconds heartbeat{};
    std::chrono::milliseconds give_up{};
    // The frontier counts this worker's silence from no earlier than this: when the last Exchange
    // that it answered was sent. Work that comes unasked does not show that it still hears.
    Clock::time_point confirmed;
    std::uint64_t last_work = 0;
    std::uint32_t told_capacity = 0;
    std::uint64_t goodbye_id = 0;
    bool frontier_busy = false;  // It asked for a pause, which lasts until the next heartbeat.
    absl::flat_hash_set<std::uint64_t> held;
    absl::flat_hash_set<std::uint64_t> fetched;  // Those of `held` that were noticed as such.
    std::vector<std::uint64_t> fetched_unsent;
    std::vector<std::uint64_t> throttled_unsent;
    PendingReports pending;
  };

  Connection& connection_;
  std::string name_;
  std::uint32_t capacity_;
  Events events_;

  std::optional<Terms> terms_;
  std::uint64_t hello_id_ = 0;
  std::uint64_t link_used_ = 0;  // Which of the link's lives carries what was last sent.
  Clock::time_point last_sent_;
  Clock::time_point oldest_unsent_;
  std::string last_notice_;
  bool ever_welcomed_ = false;

  bool draining_ = false;
  std::optional<Clock::time_point> leave_by_;
  std::string fatal_error_;
  bool over_ = false;
};

}  // namespace bloomfront
