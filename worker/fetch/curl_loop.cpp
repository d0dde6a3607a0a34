#include "worker/fetch/curl_loop.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace bloomfront {

CurlLoop::CurlLoop(std::span<const int> descriptors)
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), descriptors_(descriptors.begin(), descriptors.end()) {
  if (!epoll_) throw std::system_error(errno, std::generic_category(), "cannot make an epoll set");
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
      (multi_ = curl_multi_init()) == nullptr) {
    throw std::runtime_error("cannot start libcurl");
  }
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
  for (const int descriptor : descriptors_) {
    watch_of(descriptor).wanted = EPOLLIN;
    tell_epoll(descriptor);
  }
}

CurlLoop::~CurlLoop() { curl_multi_cleanup(multi_); }

unsigned CurlLoop::turn(std::chrono::milliseconds timeout) {
  if (timer_) {
    const auto left = *timer_ - std::chrono::steady_clock::now();
    timeout = std::min(timeout, std::chrono::ceil<std::chrono::milliseconds>(left));
  }
  // Few, so that a body is still in the cache when its links are read, and new leases start while
  // other pages wait.
  std::array<epoll_event, 4> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(),
                               static_cast<int>(std::max<std::int64_t>(timeout.count(), 0)));
  run_timers();  // First, because new transfers start there and servers can then work on them.

  unsigned readable = 0;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    const int socket = event.data.fd;
    const auto own = std::find(descriptors_.begin(), descriptors_.end(), socket);
    if (own != descriptors_.end()) {
      readable |= 1U << (own - descriptors_.begin());
    } else if (watch_of(socket).wanted == 0) {
      tell_epoll(socket);
    } else {
      // An error shows as readable and writable, so that libcurl finds its cause.
      const std::uint32_t ready =
          (event.events & (EPOLLERR | EPOLLHUP)) != 0 ? watch_of(socket).wanted : event.events;
      const int action = ((ready & EPOLLIN) != 0 ? CURL_CSELECT_IN : 0) |
                         ((ready & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0);
      int running = 0;
      curl_multi_socket_action(multi_, socket, action, &running);
      if ((ready & EPOLLIN) != 0) hurry_the_rest(socket);
    }
  }
  return readable;
}

void CurlLoop::run_timers() {
  if (!timer_ || *timer_ > std::chrono::steady_clock::now()) return;
  timer_.reset();
  int running = 0;
  curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &running);
  // libcurl calls on_timer only when its next timer changes, and one may be due in under 1 ms.
  long milliseconds = -1;
  curl_multi_timeout(multi_, &milliseconds);
  on_timer(multi_, milliseconds, this);
}

// The rest of an answer may wait for the acknowledgement of its start. Linux would hold that back
// for 40 ms, in the hope of sending it with our next request.
void CurlLoop::hurry_the_rest(int socket) {
  Watch& watch = watch_of(socket);
  if (!watch.ours || watch.wanted != EPOLLIN || std::exchange(watch.hurried, true)) return;
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

int CurlLoop::open_socket(const curl_sockaddr& address) {
  const int socket = ::socket(address.family, address.socktype | SOCK_CLOEXEC, address.protocol);
  if (socket >= 0) watch_of(socket) = {.ours = true};
  return socket;
}

int CurlLoop::close_socket(void* loop, curl_socket_t socket) {
  static_cast<CurlLoop*>(loop)->watch_of(socket) = {};
  return ::close(socket);
}

int CurlLoop::on_socket(CURL* easy, curl_socket_t socket, int what, void* loop, void* /*unused*/) {
  auto& self = *static_cast<CurlLoop*>(loop);
  Watch& watch = self.watch_of(socket);
  watch.wanted = 0;
  if (what == CURL_POLL_IN || what == CURL_POLL_INOUT) watch.wanted |= EPOLLIN;
  if (what == CURL_POLL_OUT || what == CURL_POLL_INOUT) watch.wanted |= EPOLLOUT;
  watch.hurried = false;
  if (watch.wanted != 0 || !watch.ours) self.tell_epoll(socket);
  // A quick server's first bytes are read before libcurl asks to wait for any.
  long head_bytes = 0;
  if (what == CURL_POLL_IN) curl_easy_getinfo(easy, CURLINFO_HEADER_SIZE, &head_bytes);
  if (head_bytes > 0) self.hurry_the_rest(socket);
  return 0;
}

int CurlLoop::on_timer(CURLM* /*multi*/, long milliseconds, void* loop) {
  auto& timer = static_cast<CurlLoop*>(loop)->timer_;
  timer.reset();
  if (milliseconds >= 0) {
    timer = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  }
  return 0;
}

CurlLoop::Watch& CurlLoop::watch_of(int socket) {
  if (socket >= std::ssize(watches_)) watches_.resize(socket + 1);
  return watches_[socket];
}

void CurlLoop::tell_epoll(int socket) {
  Watch& watch = watch_of(socket);
  if (watch.wanted == watch.registered) return;
  int operation = watch.registered == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
  if (watch.wanted == 0) operation = EPOLL_CTL_DEL;
  epoll_event event{.events = watch.wanted, .data = {.fd = socket}};
  epoll_ctl(epoll_.get(), operation, socket, &event);
  watch.registered = watch.wanted;
}

}  // namespace bloomfront
