#include "frontier/protocol/listener.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "frontier/protocol/frames.h"
#include "frontier/protocol/listening_socket.h"

namespace bloomfront {
namespace {

constexpr int kRequestsQueuedPerPeer = 32;
constexpr int kRepliesQueuedPerPeer = 1024;
constexpr int kLingerMilliseconds = 500;
constexpr std::size_t kRefusalsKept = 16;

// The frames of a request by ZeroMQ RFC 27, the authentication protocol (ZAP).
enum ZapFrame { kVersion, kRequestId, kDomain, kAddress, kIdentity, kMechanism, kKey };

std::string z85_of(const std::string& key) {
  std::array<char, 41> text{};
  if (key.size() != 32) return {};
  zmq_z85_encode(text.data(), reinterpret_cast<const std::uint8_t*>(key.data()), key.size());
  return text.data();
}

}  // namespace

struct Listener::Sockets {
  zmq::context_t context;
  zmq::socket_t router{context, zmq::socket_type::router};
  zmq::socket_t zap;  // Opened with the first endpoint that needs it.
  std::map<std::string, std::set<std::string>> allowed;  // By ZAP domain; none without keys.
  std::vector<std::string> refusals;
  std::vector<std::filesystem::path> files;
  std::vector<zmq_pollitem_t> items;
  zmq::message_t received;
  int endpoints = 0;

  void open_zap() {
    if (zap) return;
    zap = zmq::socket_t(context, zmq::socket_type::rep);
    zap.set(zmq::sockopt::linger, 0);
    zap.bind("inproc://zeromq.zap.01");
  }

  [[nodiscard]] bool admits(const std::vector<std::string>& request) const {
    const auto keys = allowed.find(request[kDomain]);
    return keys == allowed.end() ||
           (request[kMechanism] == "CURVE" && keys->second.contains(z85_of(request[kKey])));
  }

  void answer_handshakes() {
    zmq::message_t frame;
    while (frames::receive(zap, frame)) {
      std::vector<std::string> request{frame.to_string()};
      while (frame.more() && frames::receive(zap, frame)) request.push_back(frame.to_string());
      request.resize(kKey + 1);
      const bool admitted = admits(request);
      if (!admitted && refusals.size() < kRefusalsKept) refusals.push_back(request[kAddress]);
      const std::array<std::string, 6> reply{"1.0", request[kRequestId], admitted ? "200" : "400"};
      for (const std::string& part : reply) {
        frames::send(zap, zmq::message_t(part), &part != &reply.back());
      }
    }
  }
};

Listener::Listener() : sockets_(std::make_unique<Sockets>()) {
  zmq::socket_t& router = sockets_->router;
  router.set(zmq::sockopt::router_mandatory, true);
  router.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(kMaxMessageBytes));
  router.set(zmq::sockopt::rcvhwm, kRequestsQueuedPerPeer);
  router.set(zmq::sockopt::sndhwm, kRepliesQueuedPerPeer);
  router.set(zmq::sockopt::linger, kLingerMilliseconds);
  // Frees the connections of vanished machines, which the kernel's default does after two hours.
  router.set(zmq::sockopt::tcp_keepalive, 1);
  router.set(zmq::sockopt::tcp_keepalive_idle, 60);
  router.set(zmq::sockopt::tcp_keepalive_intvl, 10);
}

Listener::~Listener() {
  for (const auto& file : sockets_->files) ::unlink(file.c_str());
}

Endpoint Listener::bind(Endpoint endpoint, const std::optional<ServerKeys>& keys) {
  if (!keys && !endpoint.is_loopback()) {
    throw std::invalid_argument(fmt::format(
        "{} can be reached from other machines, so it needs keys: run `bloomfront keygen frontier` "
        "and `bloomfront keygen worker`, then add --server.key frontier.key --server.allow "
        "worker.pub",
        endpoint.text()));
  }
  Sockets& s = *sockets_;
  Descriptor socket = open_listening_socket(endpoint);
  if (!endpoint.is_tcp()) s.files.push_back(endpoint.path);

  // Each endpoint keeps the options that the socket has when it is bound. A ZAP domain also turns
  // off ZMTP 1.0, which has no greeting, so that a web page's POST could pass for a client.
  const std::string name = fmt::format("endpoint-{}", ++s.endpoints);
  if (keys || endpoint.is_tcp()) s.open_zap();
  if (s.zap) s.router.set(zmq::sockopt::zap_domain, name);
  if (keys) {
    s.router.set(zmq::sockopt::curve_secretkey, keys->own.secret_key);
    s.allowed[name].insert(keys->allowed.begin(), keys->allowed.end());
  }
  s.router.set(zmq::sockopt::curve_server, keys.has_value());
  s.router.set(zmq::sockopt::use_fd, socket.release());
  // Given a descriptor, libzmq reads only the transport from the address.
  frames::despite_signals(
      [&] { s.router.bind(endpoint.is_tcp() ? "tcp://*:*" : "ipc://" + name); });
  return endpoint;
}

std::uint64_t Listener::wait(std::chrono::milliseconds timeout, std::span<const int> descriptors) {
  Sockets& s = *sockets_;
  s.items.clear();
  for (const int fd : descriptors) s.items.push_back({nullptr, fd, ZMQ_POLLIN, 0});
  s.items.push_back({s.router.handle(), 0, ZMQ_POLLIN, 0});
  if (s.zap) s.items.push_back({s.zap.handle(), 0, ZMQ_POLLIN, 0});
  frames::wait(s.items, timeout);
  if (s.zap && s.items.back().revents != 0) s.answer_handshakes();

  std::uint64_t readable = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(descriptors.size(), 64); ++i) {
    if (s.items[i].revents != 0) readable |= std::uint64_t{1} << i;
  }
  return readable;
}

std::optional<Listener::Message> Listener::receive() {
  Sockets& s = *sockets_;
  zmq::message_t peer;
  while (frames::receive(s.router, peer)) {
    int count = 0;
    while (frames::receive(s.router, s.received)) {
      ++count;
      if (!s.received.more()) break;
    }
    if (count == 1) return Message{peer.to_string(), s.received.to_string_view()};
  }
  return std::nullopt;
}

Listener::Sent Listener::send(const PeerId& peer, std::string_view reply) {
  try {
    if (!frames::send(sockets_->router, zmq::message_t(peer), true)) return Sent::kPeerFull;
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) throw;
    return Sent::kPeerGone;
  }
  frames::send(sockets_->router, zmq::message_t(reply));
  return Sent::kQueued;
}

std::vector<std::string> Listener::take_refusals() { return std::exchange(sockets_->refusals, {}); }

}  // namespace bloomfront
