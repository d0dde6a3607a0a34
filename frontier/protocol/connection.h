#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "frontier/protocol/bloomfront.pb.h"
#include "frontier/protocol/endpoint.h"
#include "frontier/protocol/keys.h"

namespace bloomfront {

enum class LinkState : std::uint8_t {
  kConnecting,
  kUp,
  kLost,  // It was up, and is being made again.
  kNothingListening,
  kKeyRefused,
  kKeysNeeded,
  kKeysUnexpected,
  kHandshakeCut,  // Time after time: with keys, a wrong server key.
};

// True if trying again cannot help until someone changes the keys or the endpoint.
[[nodiscard]] constexpr bool is_refusal(LinkState state) { return state >= LinkState::kKeyRefused; }

// A frontier gave no answer.
class NoAnswer : public std::runtime_error {
 public:
  NoAnswer(LinkState link, const std::string& why) : std::runtime_error(why), state(link) {}
  LinkState state;
};

// A client's end of the wire. It connects in the background, and again after a loss.
// Not thread-safe.
class Connection {
 public:
  explicit Connection(Endpoint endpoint, std::optional<ClientKeys> keys = std::nullopt);
  ~Connection();

  // Sends `request` and waits for its reply. Throws NoAnswer after `timeout`, as soon as the link
  // is refused or lost, or when nothing has listened for `patience`. An Error reply is thrown as
  // std::runtime_error.
  wire::Reply call(wire::Request request, std::chrono::milliseconds timeout,
                   std::chrono::milliseconds patience = {});

  // Sets the request's version and id, and queues it. False if the queue is full.
  [[nodiscard]] bool send(wire::Request& request);
  // False if no reply is waiting.
  [[nodiscard]] bool receive(wire::Reply& reply);
  // Blocks until a reply may be waiting, state() may have changed, or a signal comes.
  void wait(std::chrono::milliseconds timeout);

  // For a caller's own event loop. Both are edge-triggered, and send() can swallow an edge: before
  // sleeping on them, receive() until it is false. Call state() when the second is readable.
  [[nodiscard]] std::array<int, 2> descriptors() const;

  [[nodiscard]] LinkState state();
  // How many times the link has come up, as of the last state().
  [[nodiscard]] std::uint64_t times_up() const;
  // One line that says why a frontier in this state does not answer, and what to do.
  [[nodiscard]] std::string explain(LinkState state) const;

  // Drops the link and whatever is queued on it, and connects afresh.
  void reconnect();

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace bloomfront
