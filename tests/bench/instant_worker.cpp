// instant_worker DIR: a worker that fetches nothing, and reports each lease done as it arrives.
#include <fmt/core.h>

#include "frontier/protocol/connection.h"

int main(int argc, char** argv) try {
  using namespace bloomfront;
  using namespace std::chrono_literals;
  if (argc != 2) throw std::invalid_argument("usage: instant_worker DIR");
  constexpr int kCapacity = 4096;
  constexpr int kReportsPerExchange = 1024;
  Connection link(directory_endpoint(argv[1]));
  wire::Request request;
  request.mutable_hello()->set_name("instant");
  const std::uint64_t session = link.call(request, 10s, 10s).welcome().session();
  wire::Exchange& exchange = *request.mutable_exchange();
  exchange.set_session(session);
  exchange.set_capacity(kCapacity);
  const auto send = [&] {
    if (!link.send(request)) throw std::runtime_error("the frontier takes no more messages");
    exchange.clear_reports();
  };
  send();

  // Reports go out in the order of their leases, so none is ever held and `last_work` may stay 0.
  std::uint64_t reported = 0;
  std::vector<char> block(4 << 20);
  google::protobuf::Arena arena(block.data(), block.size());
  for (bool finished = false; !finished; arena.Reset()) {
    wire::Reply& reply = *google::protobuf::Arena::CreateMessage<wire::Reply>(&arena);
    if (!link.receive(reply)) {
      link.wait(1s);
      continue;
    }
    if (reply.has_error()) throw std::runtime_error(reply.error().message());
    finished = reply.work().finished();
    for (const wire::Lease& lease : reply.work().leases()) {
      wire::Report& report = *exchange.add_reports();
      report.set_lease(lease.id());
      report.set_status(200);
      ++reported;
      if (exchange.reports_size() == kReportsPerExchange) send();
    }
    if (!exchange.reports().empty()) send();
  }
  fmt::print("{{\"reported\":{}}}\n", reported);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
