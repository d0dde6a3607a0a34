#pragma once

#include <curl/curl.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontier/protocol/descriptor.h"

namespace bloomfront {

// A libcurl multi handle on epoll, so that a turn costs in proportion to the sockets that are
// ready. Not thread-safe.
class CurlLoop {
 public:
  // turn() also wakes for `descriptors`, which stay the caller's.
  explicit CurlLoop(std::span<const int> descriptors);
  ~CurlLoop();
  CurlLoop(const CurlLoop&) = delete;
  CurlLoop& operator=(const CurlLoop&) = delete;

  [[nodiscard]] CURLM* multi() const { return multi_; }

  // Waits at most `timeout` for anything to happen, and lets libcurl act on it. Bit i of the result
  // says that descriptors[i] is readable.
  unsigned turn(std::chrono::milliseconds timeout);

  // For libcurl's socket callbacks. Knowing when a socket closes lets it stay in the epoll set
  // between transfers, which saves two system calls a page.
  [[nodiscard]] int open_socket(const curl_sockaddr& address);
  static int close_socket(void* loop, curl_socket_t socket);

 private:
  struct Watch {
    std::uint32_t wanted = 0;      // The epoll events that libcurl asks for.
    std::uint32_t registered = 0;  // Those that epoll has been told.
    bool ours = false;             // From open_socket().
    bool hurried = false;          // In this transfer.
  };

  static int on_socket(CURL* easy, curl_socket_t socket, int what, void* loop, void* unused);
  static int on_timer(CURLM* multi, long milliseconds, void* loop);
  Watch& watch_of(int socket);
  void tell_epoll(int socket);
  void hurry_the_rest(int socket);
  void run_timers();

  Descriptor epoll_;
  std::vector<int> descriptors_;
  std::vector<Watch> watches_;  // By socket.
  std::optional<std::chrono::steady_clock::time_point> timer_;
  CURLM* multi_ = nullptr;
};

}  // namespace bloomfront
