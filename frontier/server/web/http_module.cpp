#include <httplib.h>
#include <poll.h>

#include <csignal>
#include <future>
#include <semaphore>
#include <system_error>

#include "frontier/protocol/descriptor.h"
#include "frontier/server/web/http_listener.h"

// httplib 0.11 limits neither the size of a request's head, nor its whole time, nor the connections
// that wait for a thread. Each would be taken from the crawl, so the first two classes add limits.
namespace bloomfront {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestRequest = 32 << 10;
constexpr auto kTimeToRead = 1s;
constexpr auto kTimeInAll = 5s;  // The frontier's exit waits for a connection.
constexpr int kHttpThreads = 8;
constexpr int kHttpConnections = 32;

class LimitedStream final : public httplib::Stream {
 public:
  explicit LimitedStream(int socket) : socket_(socket) {}

  ssize_t read(char* into, std::size_t size) override {
    if (taken_ == received_) {
      if (received_ == request_.size() || !is_readable()) return -1;
      const ssize_t more =
          ::recv(socket_, &request_[received_], request_.size() - received_, MSG_DONTWAIT);
      if (more <= 0) return more;
      received_ += more;
    }
    size = request_.copy(into, std::min(size, received_ - taken_), taken_);
    taken_ += size;
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* from, std::size_t size) override {
    return is_writable() ? ::send(socket_, from, size, MSG_DONTWAIT | MSG_NOSIGNAL) : -1;
  }
  [[nodiscard]] bool is_readable() const override { return ready(POLLIN, kTimeToRead); }
  [[nodiscard]] bool is_writable() const override { return ready(POLLOUT, kTimeInAll); }
  [[nodiscard]] int socket() const override { return socket_; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

 private:
  [[nodiscard]] bool ready(short event, std::chrono::seconds limit) const {
    const auto left = (start_ + limit - std::chrono::steady_clock::now()) / 1ms;
    pollfd item{socket_, event, 0};
    return ::poll(&item, 1, left > 0 ? static_cast<int>(left) : 0) > 0;
  }

  int socket_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string request_ = std::string(kLargestRequest, '\0');
  std::size_t received_ = 0;
  std::size_t taken_ = 0;
};

// While it is full nothing is accepted, so clients wait in the kernel and use no descriptor.
class LimitedPool final : public httplib::ThreadPool {
 public:
  LimitedPool() : ThreadPool(kHttpThreads) {}

  void enqueue(std::function<void()> serve) override {
    room_.acquire();
    ThreadPool::enqueue([this, serve = std::move(serve)] {
      serve();
      room_.release();
    });
  }

 private:
  std::counting_semaphore<kHttpConnections> room_{kHttpConnections};
};

// One request a connection, since an idle one would hold a thread.
class LimitedServer final : public httplib::Server {
 public:
  LimitedServer() {
    new_task_queue = [] { return new LimitedPool; };
  }

 private:
  bool process_and_close_socket(int socket) override {
    const Descriptor owner(socket);
    LimitedStream stream(socket);
    bool closed = false;
    // Each of any number of ranges would be answered with a copy of the body.
    const bool served = svr_sock_ != INVALID_SOCKET &&
                        process_request(stream, true, closed,
                                        [](httplib::Request& request) { request.ranges.clear(); });
    ::shutdown(socket, SHUT_RDWR);  // A worker that was started meanwhile has inherited it.
    return served;
  }
};

class HttplibListener final : public HttpListener {
 public:
  HttplibListener(const std::string& host, std::uint16_t port, const HttpHandler& handler) {
    // The default options include SO_REUSEPORT, which would let two frontiers share the port.
    server_.set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    // Before routing, so that no request body is ever read.
    server_.set_pre_routing_handler([handler](const httplib::Request& in, httplib::Response& out) {
      const HttpResponse response =
          handler({in.method, in.path, in.get_header_value("Host"), in.get_header_value("Origin")});
      out.status = response.status;
      for (const auto& [name, value] : response.headers) out.set_header(name, value);
      out.set_content(response.body, response.type);
      return httplib::Server::HandlerResponse::Handled;
    });

    errno = 0;
    port_ = port == 0                          ? server_.bind_to_any_port(host)
            : server_.bind_to_port(host, port) ? port
                                               : -1;
    if (port_ < 0) {
      const bool from_bind = errno == EADDRINUSE || errno == EACCES;
      throw std::system_error(from_bind ? errno : EADDRNOTAVAIL, std::generic_category());
    }
    serving_ = std::async(std::launch::async, [this] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);  // Signals are for the event loop.
      server_.listen_after_bind();
    });
  }

  ~HttplibListener() override {
    // stop() does nothing before the server runs.
    while (!server_.is_running() && serving_.wait_for(1ms) != std::future_status::ready) {
    }
    server_.stop();
    serving_.wait();
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

 private:
  LimitedServer server_;
  int port_ = 0;
  std::future<void> serving_;
};

}  // namespace

HttpListener* bloomfront_listen_http(const std::string& host, std::uint16_t port,
                                     const HttpHandler& handler) {
  return new HttplibListener(host, port, handler);
}

}  // namespace bloomfront
