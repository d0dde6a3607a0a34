#pragma once

#include <google/protobuf/message_lite.h>

#include <cerrno>
#include <chrono>
#include <span>
#include <zmq.hpp>

// What both ends do with a ZeroMQ socket. Nothing here blocks or fails because of a signal.
namespace bloomfront::frames {

template <typename Call>
auto despite_signals(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

inline bool receive(zmq::socket_t& socket, zmq::message_t& frame) {
  return despite_signals([&] { return socket.recv(frame, zmq::recv_flags::dontwait).has_value(); });
}

inline bool send(zmq::socket_t& socket, zmq::message_t frame, bool more = false) {
  const auto flags =
      zmq::send_flags::dontwait | (more ? zmq::send_flags::sndmore : zmq::send_flags::none);
  return despite_signals([&] { return socket.send(frame, flags).has_value(); });
}

inline zmq::message_t encode(const google::protobuf::MessageLite& message) {
  zmq::message_t frame(message.ByteSizeLong());
  message.SerializeWithCachedSizesToArray(frame.data<std::uint8_t>());
  return frame;
}

// Blocks until an item is ready, a signal comes or `timeout` passes.
inline void wait(std::span<zmq_pollitem_t> items, std::chrono::milliseconds timeout) {
  const long milliseconds = std::max<long>(timeout.count(), 0);
  if (zmq_poll(items.data(), static_cast<int>(items.size()), milliseconds) < 0 && errno != EINTR) {
    throw zmq::error_t();
  }
}

}  // namespace bloomfront::frames
