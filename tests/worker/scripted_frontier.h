#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "frontier/protocol/listener.h"
#include "tests/support/process.h"

namespace bloomfront::testing {

inline wire::Lease lease_of(const std::string& url) {
  wire::Lease lease;
  lease.set_url(url);
  lease.set_reach(wire::Lease::PRIVATE);
  return lease;
}

// The real worker program, and a frontier that does only what a test tells it to.
class ScriptedFrontier {
 public:
  ScriptedFrontier() {
    terms.set_heartbeat_ms(200);
    terms.set_give_up_ms(60'000);
    settings().set_user_agent("bloomfront/test");
    settings().set_timeout_ms(60'000);
    settings().set_max_size(64'000'000);
    settings().set_obey_nofollow(true);
  }

  wire::FetchSettings& settings() { return *terms.mutable_settings(); }

  void listen() {
    listener.emplace();
    listener->bind(directory_endpoint(directory.path()));
  }
  void start_worker(const ProcessOptions& options = {}) {
    worker.emplace(Words{worker_program(), "--dir", directory.path()}, options);
  }
  void start(const ProcessOptions& options = {}) {
    listen();
    start_worker(options);
    welcome();
  }

  wire::Request next_request() {
    wire::Request request;
    for (int turn = 0; turn < 600; ++turn) {
      if (const auto message = listener->receive()) {
        peer_ = message->peer;
        request.ParseFromString(std::string(message->bytes));
        return request;
      }
      listener->wait(std::chrono::milliseconds(100));
    }
    throw std::runtime_error("the worker is silent; it said:\n" + worker->err());
  }

  // Passes over requests, unanswered, until one is `wanted`.
  template <typename Wanted>
  wire::Request next_request(Wanted wanted) {
    for (int passed = 0; passed < 300; ++passed) {
      if (wire::Request request = next_request(); wanted(request)) return request;
    }
    throw std::runtime_error("the worker never sent what was expected");
  }

  void welcome() {
    wire::Reply reply;
    reply.set_id(next_request([](const auto& request) { return request.has_hello(); }).id());
    terms.set_session(terms.session() + 1);
    *reply.mutable_welcome() = terms;
    listener->send(peer_, reply.SerializeAsString());
    acknowledge(next_request());
  }

  void acknowledge(const wire::Request& request) { send_work(request.id(), {}); }

  void refuse(const wire::Request& request, wire::Error::Code code) {
    wire::Reply reply;
    reply.set_id(request.id());
    reply.mutable_error()->set_code(code);
    reply.mutable_error()->set_message("as scripted");
    listener->send(peer_, reply.SerializeAsString());
  }

  void give(std::vector<wire::Lease> leases) {
    wire::Work work;
    for (wire::Lease& lease : leases) {
      lease.set_id(++last_lease_);
      *work.add_leases() = std::move(lease);
    }
    send_work(0, std::move(work));
  }

  // Acknowledges every Exchange until `count` reports have come.
  std::vector<wire::Report> collect(std::size_t count) {
    std::vector<wire::Report> reports;
    while (reports.size() < count) {
      const wire::Request request = next_request();
      const auto& more = request.exchange().reports();
      reports.insert(reports.end(), more.begin(), more.end());
      acknowledge(request);
    }
    return reports;
  }

  wire::Report fetch(wire::Lease lease) {
    give({std::move(lease)});
    return collect(1).at(0);
  }
  wire::Report fetch(const std::string& url) { return fetch(lease_of(url)); }

  Finished finish() {
    wire::Work work;
    work.set_finished(true);
    send_work(0, std::move(work));
    return worker->wait();
  }

  TempDir directory;
  wire::Welcome terms;
  std::optional<Listener> listener;
  std::optional<Process> worker;

 private:
  void send_work(std::uint64_t id, wire::Work work) {
    work.set_session(terms.session());
    work.set_number(++last_work_);
    wire::Reply reply;
    reply.set_id(id);
    *reply.mutable_work() = std::move(work);
    listener->send(peer_, reply.SerializeAsString());
  }

  PeerId peer_;
  std::uint64_t last_lease_ = 0;
  std::uint64_t last_work_ = 0;
};

}  // namespace bloomfront::testing
