#include "tests/support/mock_server.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <map>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include "tests/support/certificate.h"

namespace bloomfront::testing {
namespace {

std::string wire_text_of(const HttpResponse& response) {
  std::string text = "HTTP/1.1 " + std::to_string(response.status) + " Mock\r\n";
  if (!response.type.empty()) text += "Content-Type: " + response.type + "\r\n";
  for (const std::string& header : response.headers) text += header + "\r\n";
  text += "Content-Length: " + std::to_string(response.body.size()) + "\r\n\r\n";
  return text += response.body;
}

// One accepted connection, with or without TLS.
struct MockStream {
  int socket;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls{nullptr, SSL_free};

  [[nodiscard]] bool send(std::string_view bytes) const {
    while (!bytes.empty()) {
      const auto sent = tls ? SSL_write(tls.get(), bytes.data(), static_cast<int>(bytes.size()))
                            : ::write(socket, bytes.data(), bytes.size());
      if (sent <= 0) return false;
      bytes.remove_prefix(sent);
    }
    return true;
  }

  // Empty when the client has gone.
  [[nodiscard]] std::string read_head() const {
    std::string head;
    std::array<char, 4096> piece;
    while (!head.ends_with("\r\n\r\n")) {
      const auto size = tls ? SSL_read(tls.get(), piece.data(), piece.size())
                            : ::read(socket, piece.data(), piece.size());
      if (size <= 0) return {};
      head.append(piece.data(), size);
    }
    return head;
  }
};

sockaddr_in local_address_of(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

}  // namespace

struct MockServer::State {
  Handler handler;
  Certificate certificate;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls{nullptr, SSL_CTX_free};
  int listener = -1;
  std::thread acceptor;

  std::mutex mutex;
  std::condition_variable stopped;
  std::condition_variable closed;
  bool stopping = false;
  std::set<int> sockets;
  int connections = 0;
  std::vector<HttpRequest> requests;
  std::map<std::string, int> visits;

  void accept_connections() {
    for (;;) {
      const int socket = ::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
      const std::lock_guard lock(mutex);
      if (socket < 0 && stopping) return;
      if (socket < 0) continue;
      sockets.insert(socket);
      std::thread([this, socket, number = ++connections] {
        serve(socket, number);
        std::unique_lock last(mutex);
        sockets.erase(socket);
        ::close(socket);
        std::notify_all_at_thread_exit(closed, std::move(last));
      }).detach();
    }
  }

  void serve(int socket, int number) {
    MockStream stream{socket};
    if (tls) {
      stream.tls.reset(SSL_new(tls.get()));
      SSL_set_fd(stream.tls.get(), socket);
      if (SSL_accept(stream.tls.get()) <= 0) return;
    }
    std::array<char, INET_ADDRSTRLEN> address{};
    const in_addr local = local_address_of(socket).sin_addr;
    inet_ntop(AF_INET, &local, address.data(), address.size());
    for (;;) {
      HttpRequest request{.address = address.data(), .head = stream.read_head()};
      request.connection = number;
      if (request.head.empty() || !answer(stream, request)) return;
    }
  }

  bool answer(const MockStream& stream, HttpRequest& request) {
    const std::size_t begin = request.head.find(' ') + 1;
    request.target = request.head.substr(begin, request.head.find(' ', begin) - begin);
    request.started = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex);
    request.visit = ++visits[request.address + request.target];
    const std::size_t index = requests.size();
    requests.push_back(request);
    lock.unlock();

    const HttpResponse response = handler(request);
    lock.lock();
    if (response.delay.count() > 0)
      stopped.wait_for(lock, response.delay, [&] { return stopping; });
    requests[index].ended = std::chrono::steady_clock::now();
    lock.unlock();
    if (!response.raw) return stream.send(wire_text_of(response));
    response.raw([&stream](std::string_view bytes) { return stream.send(bytes); });
    return false;
  }
};

MockServer::MockServer(Handler handler, Scheme scheme) : state_(new State{std::move(handler)}) {
  std::signal(SIGPIPE, SIG_IGN);
  State& s = *state_;
  if (scheme == Scheme::kHttps) {
    s.certificate = make_loopback_certificate();
    s.tls.reset(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_use_certificate_chain_file(s.tls.get(), s.certificate.file().c_str());
    SSL_CTX_use_PrivateKey_file(s.tls.get(), s.certificate.key_file().c_str(), SSL_FILETYPE_PEM);
  }
  s.listener = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in every_address{.sin_family = AF_INET};
  const int on = 1;
  if (::setsockopt(s.listener, SOL_SOCKET, SO_BINDTODEVICE, "lo", 3) != 0 ||
      ::setsockopt(s.listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      ::bind(s.listener, reinterpret_cast<const sockaddr*>(&every_address), sizeof every_address) !=
          0 ||
      ::listen(s.listener, SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a mock server");
  }
  s.acceptor = std::thread([&s] { s.accept_connections(); });
}

MockServer::~MockServer() {
  State& s = *state_;
  std::unique_lock lock(s.mutex);
  s.stopping = true;
  s.stopped.notify_all();
  lock.unlock();
  ::shutdown(s.listener, SHUT_RDWR);
  s.acceptor.join();
  ::close(s.listener);
  lock.lock();
  for (const int socket : s.sockets) ::shutdown(socket, SHUT_RDWR);
  s.closed.wait(lock, [&s] { return s.sockets.empty(); });
}

int MockServer::port() const { return ntohs(local_address_of(state_->listener).sin_port); }

std::string MockServer::address(int host) {
  return "127.0." + std::to_string(host / 250) + "." + std::to_string(host % 250 + 1);
}

std::string MockServer::url(std::string_view target, int host) const {
  return (state_->tls ? "https://" : "http://") + address(host) + ":" + std::to_string(port()) +
         std::string(target);
}

std::string MockServer::certificate() const { return read_file(state_->certificate.file()); }

std::vector<HttpRequest> MockServer::requests() const {
  const std::lock_guard lock(state_->mutex);
  return state_->requests;
}

std::vector<std::string> MockServer::targets() const {
  std::vector<std::string> targets;
  for (HttpRequest& request : requests()) {
    if (request.target != "/robots.txt") targets.push_back(std::move(request.target));
  }
  return targets;
}

std::size_t MockServer::request_count() const {
  const std::lock_guard lock(state_->mutex);
  return state_->requests.size();
}

int MockServer::count(std::string_view target) const {
  const std::lock_guard lock(state_->mutex);
  return static_cast<int>(
      std::count_if(state_->requests.begin(), state_->requests.end(),
                    [target](const HttpRequest& request) { return request.target == target; }));
}

int MockServer::connections() const {
  const std::lock_guard lock(state_->mutex);
  return state_->connections;
}

std::string HttpRequest::header(std::string_view name) const {
  const std::string start = "\r\n" + std::string(name) + ": ";
  const char* found = strcasestr(head.c_str(), start.c_str());
  if (found == nullptr) return {};
  const std::string_view rest = found + start.size();
  return std::string(rest.substr(0, rest.find('\r')));
}

HttpResponse page_linking(const std::vector<std::string>& links, std::chrono::milliseconds delay) {
  HttpResponse response{.body = "<!doctype html><title>Mock</title>", .delay = delay};
  for (const std::string& link : links) response.body += "<a href=\"" + link + "\">link</a>\n";
  return response;
}

HttpResponse redirect_to(const std::string& location) {
  return {.status = 302, .headers = {"Location: " + location}};
}

HttpResponse raw_bytes(std::string bytes) {
  return {.raw = [bytes = std::move(bytes)](const HttpResponse::Send& send) { send(bytes); }};
}

}  // namespace bloomfront::testing
