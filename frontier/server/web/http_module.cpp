#include <httplib.h>

#include <csignal>
#include <future>
#include <system_error>

#include "frontier/server/web/http_listener.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;

class HttplibListener final : public HttpListener {
 public:
  HttplibListener(const std::string& host, std::uint16_t port, const HttpHandler& handler) {
    // The default options include SO_REUSEPORT, which would let two frontiers share the port.
    server_.set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    // An idle connection holds a thread, and holds up the frontier's exit.
    server_.set_keep_alive_max_count(1).set_keep_alive_timeout(1);
    server_.set_read_timeout(1s).set_write_timeout(1s);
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
  httplib::Server server_;
  int port_ = 0;
  std::future<void> serving_;
};

}  // namespace

HttpListener* bloomfront_listen_http(const std::string& host, std::uint16_t port,
                                     const HttpHandler& handler) {
  return new HttplibListener(host, port, handler);
}

}  // namespace bloomfront
