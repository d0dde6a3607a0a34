#pragma once

#include <functional>
#include <map>

#include "tests/frontier/rig.h"

namespace bloomfront::testing {

// A worker that keeps to the protocol, on the simulation's clock.
class SimulatedWorker {
 public:
  struct World {
    std::function<void(const wire::Request&)> send;
    std::function<Millis(const wire::Lease&)> begin_fetch;  // Returns how long it takes.
    std::function<wire::Report(const wire::Lease&)> end_fetch;
    std::function<void(const wire::Lease&, const wire::Report&)> acknowledged;
  };

  explicit SimulatedWorker(World world) : world_(std::move(world)) {}

  void receive(const wire::Reply& reply, Instant now) {
    if (reply.has_welcome() && reply.id() == hello_) {
      session_ = reply.welcome().session();
      hello_ = last_work_ = 0;
      heard_ = next_send_ = now;
    } else if (reply.has_error() && session_ != 0 && reply.id() > first_request_) {
      give_up(now);
    } else if (reply.has_work() && reply.work().session() == session_) {
      take_work(reply, now);
    }
  }

  void advance(Instant now) {
    if (session_ != 0 && now - heard_ >= kWorkerGivesUp) give_up(now);
    for (auto& [id, job] : jobs_) {
      if (job.report || job.ends > now) continue;
      job.report = world_.end_fetch(job.lease);
      job.report->set_lease(id);
      // Some pages wait for the archive, and their reports for the next Exchange.
      job.archiving =
          (job.report->status() == 200 || is_throttled(*job.report)) && ++answers_ % 3 == 0;
      next_send_ = now;
    }
    if (now < next_send_) return;
    next_send_ = now + kHeartbeat;
    wire::Request request = versioned_request(++requests_);
    if (session_ == 0) {
      first_request_ = hello_ = requests_;
      request.mutable_hello();
      return world_.send(request);
    }
    wire::Exchange& exchange = *request.mutable_exchange();
    exchange.set_session(session_);
    exchange.set_capacity(3);
    exchange.set_last_work(last_work_);
    for (auto& [id, job] : jobs_) {
      exchange.add_holding(id);
      if (!job.report) continue;
      if (std::exchange(job.archiving, false)) {
        is_throttled(*job.report) ? exchange.add_throttled(id) : exchange.add_fetched(id);
        continue;
      }
      *exchange.add_reports() = *job.report;
      if (job.first_sent == 0) job.first_sent = requests_;
    }
    world_.send(request);
  }

  void give_up(Instant now) {
    for (const auto& [id, job] : jobs_) {
      if (!job.report) world_.end_fetch(job.lease);
    }
    jobs_.clear();
    session_ = 0;
    next_send_ = now;
  }

 private:
  struct Job {
    wire::Lease lease;
    Instant ends;
    std::optional<wire::Report> report;
    std::uint64_t first_sent = 0;  // Every later Exchange repeats the report.
    bool archiving = false;
  };

  void take_work(const wire::Reply& reply, Instant now) {
    if (reply.id() != 0) heard_ = now;
    std::erase_if(jobs_, [&](const auto& entry) {
      const Job& job = entry.second;
      const bool stored = job.first_sent != 0 && job.first_sent <= reply.id();
      if (stored) world_.acknowledged(job.lease, job.report.value());
      return stored;
    });
    if (reply.work().number() <= last_work_) return;
    last_work_ = reply.work().number();
    for (const wire::Lease& lease : reply.work().leases()) {
      jobs_[lease.id()] = {lease, now + world_.begin_fetch(lease)};
    }
  }

  World world_;
  std::uint64_t session_ = 0;
  std::uint64_t hello_ = 0;
  std::uint64_t first_request_ = 0;
  std::uint64_t requests_ = 0;
  std::uint64_t last_work_ = 0;
  std::uint64_t answers_ = 0;
  Instant heard_{};
  Instant next_send_{};
  std::map<std::uint64_t, Job> jobs_;
};

}  // namespace bloomfront::testing
