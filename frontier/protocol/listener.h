#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/protocol/bloomfront.pb.h"
#include "frontier/protocol/endpoint.h"
#include "frontier/protocol/keys.h"

namespace bloomfront {

// Names one connection. A client that reconnects gets another.
using PeerId = std::string;

struct ServerKeys {
  KeyPair own;
  std::vector<std::string> allowed;  // Clients' public keys.
};

// The frontier's end of the wire. Only wait() blocks. Not thread-safe.
class Listener {
 public:
  struct Message {
    PeerId peer;
    std::string_view bytes;  // Unchecked, and valid until the next receive().
  };
  enum class Sent : std::uint8_t { kQueued, kPeerFull, kPeerGone };

  Listener();
  // Gives queued replies a moment to leave, and removes its socket files.
  ~Listener();

  // Listens on one more endpoint, and returns it with a port of 0 filled in. With `keys`, only
  // their allowed clients get through there. Throws std::invalid_argument for an endpoint off
  // loopback without keys, and std::runtime_error for one that is in use.
  Endpoint bind(Endpoint endpoint, const std::optional<ServerKeys>& keys = std::nullopt);

  // Blocks until a message is waiting, one of `descriptors` is readable, a signal comes or
  // `timeout` passes. Bit i of the result says that descriptors[i] is readable. New TCP clients
  // are let in here, so a busy loop must call it too, with no timeout.
  std::uint64_t wait(std::chrono::milliseconds timeout, std::span<const int> descriptors = {});

  // Empty if nothing is waiting. A message of several frames is dropped.
  [[nodiscard]] std::optional<Message> receive();
  Sent send(const PeerId& peer, std::string_view reply);

  // The addresses of clients whose key was refused since the last call, up to a few.
  [[nodiscard]] std::vector<std::string> take_refusals();

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace bloomfront
