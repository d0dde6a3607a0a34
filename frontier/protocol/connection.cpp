#include "frontier/protocol/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "filter/bloom/units.h"
#include "frontier/protocol/frames.h"

namespace bloomfront {
namespace {

// A frontier that dies during a handshake cuts it too, but not this many times in a row.
constexpr int kCutsToBelieve = 4;
constexpr int kClientQueueMessages = 64;

}  // namespace

struct Connection::Sockets {
  Endpoint endpoint;
  std::optional<ClientKeys> keys;
  std::optional<SocketName> name;  // Outlives the context, whose thread connects by it.
  zmq::context_t context;
  zmq::socket_t monitor{context, zmq::socket_type::pair};
  zmq::socket_t dealer{context, zmq::socket_type::dealer};
  std::string address;  // Empty while not connecting.
  LinkState state = LinkState::kConnecting;
  int cuts = 0;
  std::uint64_t times_up = 0;
  std::uint64_t last_id = 0;

  void connect() {
    if (endpoint.is_tcp()) {
      address = endpoint.text();
    } else if ((name = socket_name(endpoint.path))) {
      address = "ipc://" + name->text;
    } else {
      state = LinkState::kNothingListening;
      return;
    }
    try {
      frames::despite_signals([&] { dealer.connect(address); });
    } catch (const zmq::error_t& error) {
      throw std::invalid_argument(fmt::format("cannot connect to {}: {}; name the frontier's host",
                                              endpoint.text(), error.what()));
    }
  }

  void on_event(std::uint16_t event, std::uint32_t detail) {
    switch (event) {
      case ZMQ_EVENT_HANDSHAKE_SUCCEEDED:
        state = LinkState::kUp;
        cuts = 0;
        ++times_up;
        break;
      case ZMQ_EVENT_DISCONNECTED:
        if (state == LinkState::kUp) state = LinkState::kLost;
        break;
      case ZMQ_EVENT_CLOSED:  // A connect() that failed.
        if (state != LinkState::kUp) state = LinkState::kNothingListening;
        cuts = 0;
        break;
      case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
        state = LinkState::kKeyRefused;
        break;
      case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
        if (detail != ZMQ_PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH) {
          state = LinkState::kHandshakeCut;
        } else {
          state = keys ? LinkState::kKeysUnexpected : LinkState::kKeysNeeded;
        }
        break;
      case ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL:
        // EAGAIN is a handshake that timed out, as it does when the frontier is busy starting.
        if (is_refusal(state) || detail == EAGAIN) break;
        state = ++cuts >= kCutsToBelieve ? LinkState::kHandshakeCut : LinkState::kConnecting;
        break;
      default:
        break;
    }
  }
};

Connection::Connection(Endpoint endpoint, std::optional<ClientKeys> keys)
    : sockets_(new Sockets{std::move(endpoint), std::move(keys)}) {
  Sockets& s = *sockets_;
  s.dealer.set(zmq::sockopt::linger, 0);  // Only a reply shows that a request has arrived.
  s.dealer.set(zmq::sockopt::sndhwm, kClientQueueMessages);
  s.dealer.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(kMaxMessageBytes));
  s.dealer.set(zmq::sockopt::reconnect_ivl, 50);
  s.dealer.set(zmq::sockopt::reconnect_ivl_max, 500);
  s.dealer.set(zmq::sockopt::connect_timeout, 5000);
  // With this option a name resolves to IPv6 alone if it has both kinds of address.
  s.dealer.set(zmq::sockopt::ipv6, s.endpoint.host.find(':') != std::string::npos);
  if (s.keys) {
    s.dealer.set(zmq::sockopt::curve_serverkey, s.keys->server_key);
    s.dealer.set(zmq::sockopt::curve_publickey, s.keys->own.public_key);
    s.dealer.set(zmq::sockopt::curve_secretkey, s.keys->own.secret_key);
  }
  constexpr const char* kEvents = "inproc://events";
  if (zmq_socket_monitor(s.dealer.handle(), kEvents, ZMQ_EVENT_ALL) != 0) throw zmq::error_t();
  s.monitor.set(zmq::sockopt::linger, 0);
  s.monitor.set(zmq::sockopt::rcvhwm, 0);  // A full queue of events would block the I/O thread.
  s.monitor.connect(kEvents);
  s.connect();
}

Connection::~Connection() { zmq_socket_monitor(sockets_->dealer.handle(), nullptr, 0); }

wire::Reply Connection::call(wire::Request request, std::chrono::milliseconds timeout,
                             std::chrono::milliseconds patience) {
  using Clock = std::chrono::steady_clock;
  if (request.ByteSizeLong() + 32 > kMaxMessageBytes) {
    throw std::invalid_argument("the request is larger than 64 MB; send it in parts");
  }
  const auto start = Clock::now();
  bool sent = false;
  wire::Reply reply;
  for (;;) {
    sent = sent || send(request);
    const LinkState link = state();  // Before receive(), so that a last word is not missed.
    while (receive(reply)) {
      if (!sent || reply.id() != request.id()) continue;
      if (reply.has_error()) throw std::runtime_error(reply.error().message());
      return reply;
    }
    const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
    if (is_refusal(link) || link == LinkState::kLost ||
        (link == LinkState::kNothingListening && waited >= patience)) {
      throw NoAnswer(link, explain(link));
    }
    if (waited >= timeout) {
      throw NoAnswer(link, fmt::format("{} (waited {})", explain(link), format_duration(timeout)));
    }
    wait(std::min(timeout - waited, std::chrono::milliseconds(100)));
    if (sockets_->address.empty()) sockets_->connect();
  }
}

bool Connection::send(wire::Request& request) {
  request.set_version(wire::VERSION_CURRENT);
  request.set_id(++sockets_->last_id);
  return frames::send(sockets_->dealer, frames::encode(request));
}

bool Connection::receive(wire::Reply& reply) {
  zmq::message_t frame;
  while (frames::receive(sockets_->dealer, frame)) {
    if (reply.ParseFromArray(frame.data(), static_cast<int>(frame.size()))) return true;
  }
  return false;
}

void Connection::wait(std::chrono::milliseconds timeout) {
  std::array<zmq_pollitem_t, 2> items{{{sockets_->dealer.handle(), 0, ZMQ_POLLIN, 0},
                                       {sockets_->monitor.handle(), 0, ZMQ_POLLIN, 0}}};
  frames::wait(items, timeout);
}

std::array<int, 2> Connection::descriptors() const {
  return {sockets_->dealer.get(zmq::sockopt::fd), sockets_->monitor.get(zmq::sockopt::fd)};
}

LinkState Connection::state() {
  zmq::message_t event;
  zmq::message_t address;
  while (frames::receive(sockets_->monitor, event) && frames::receive(sockets_->monitor, address)) {
    std::uint16_t kind = 0;
    std::uint32_t detail = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    std::memcpy(&detail, event.data<char>() + sizeof kind, sizeof detail);
    sockets_->on_event(kind, detail);
  }
  return sockets_->state;
}

std::uint64_t Connection::times_up() const { return sockets_->times_up; }

std::string Connection::explain(LinkState state) const {
  const Endpoint& endpoint = sockets_->endpoint;
  const auto about = [&endpoint](std::string_view fact) {
    return fmt::format("the frontier at {} {}", endpoint.text(), fact);
  };
  switch (state) {
    case LinkState::kConnecting:
      return fmt::format("no frontier answers at {}; check the address and any firewall",
                         endpoint.text());
    case LinkState::kUp:
      return about("is connected but does not answer");
    case LinkState::kLost:
      return about("closed the connection");
    case LinkState::kNothingListening:
      if (!endpoint.is_tcp() && ::access(endpoint.path.c_str(), W_OK) != 0 && errno == EACCES) {
        return about("belongs to another user; run this as that user");
      }
      return fmt::format("no frontier is listening at {}", endpoint.text());
    case LinkState::kKeyRefused:
      return about("refused this key; add its .pub file to the frontier's server.allow");
    case LinkState::kKeysNeeded:
      return about("needs keys; give --key and --server-key (`bloomfront keygen` makes keys)");
    case LinkState::kKeysUnexpected:
      return about("uses no keys there; leave out --key and --server-key, or set its server.key");
    case LinkState::kHandshakeCut:
      break;
  }
  return about(sockets_->keys
                   ? "broke off the handshake; check that --server-key is its own .pub file"
                   : "broke off the handshake; it needs --key and --server-key, or it is no "
                     "bloomfront frontier");
}

void Connection::reconnect() {
  Sockets& s = *sockets_;
  // This fails, harmlessly, when libzmq has given the link up by itself.
  if (!s.address.empty()) zmq_disconnect(s.dealer.handle(), s.address.c_str());
  s.address.clear();
  if (state() != LinkState::kNothingListening) s.state = LinkState::kConnecting;
  s.connect();
}

}  // namespace bloomfront
