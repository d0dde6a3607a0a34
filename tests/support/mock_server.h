#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront::testing {

struct HttpRequest {
  using Time = std::chrono::steady_clock::time_point;

  std::string target;
  std::string address;  // The loopback address that was connected to.
  std::string head;     // As it arrived.
  int connection = 0;   // Counted from 1.
  int visit = 0;        // 1 for the first request for this address and target.
  Time started;
  Time ended;  // Just before the answer's first byte; the epoch until then.

  // Empty if absent.
  [[nodiscard]] std::string header(std::string_view name) const;
};

struct HttpResponse {
  // Sends bytes; false once the client has gone or the server is stopping.
  using Send = std::function<bool(std::string_view)>;

  int status = 200;
  std::string type = "text/html";
  std::vector<std::string> headers;  // "Name: value".
  std::string body;
  std::chrono::milliseconds delay{};
  // If set, it answers in place of the fields above, and the connection is then closed.
  std::function<void(const Send&)> raw;
};

[[nodiscard]] HttpResponse page_linking(const std::vector<std::string>& links,
                                        std::chrono::milliseconds delay = {});
[[nodiscard]] HttpResponse redirect_to(const std::string& location);
// With no bytes, this drops the connection.
[[nodiscard]] HttpResponse raw_bytes(std::string bytes = {});

// An HTTP/1.1 server on one port of every loopback address, so that each address is a host.
// Thread-safe.
class MockServer {
 public:
  // Called on each connection's own thread.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;
  enum class Scheme { kHttp, kHttps };

  explicit MockServer(Handler handler, Scheme scheme = Scheme::kHttp);
  ~MockServer();

  [[nodiscard]] int port() const;
  // Host 0 is 127.0.0.1, and each number after it another address.
  [[nodiscard]] static std::string address(int host);
  [[nodiscard]] std::string url(std::string_view target = "/", int host = 0) const;
  // Self-signed, in PEM, and valid for host 0 alone.
  [[nodiscard]] std::string certificate() const;

  // In order of arrival.
  [[nodiscard]] std::vector<HttpRequest> requests() const;
  // The same, as targets, but for "/robots.txt".
  [[nodiscard]] std::vector<std::string> targets() const;
  [[nodiscard]] std::size_t request_count() const;
  [[nodiscard]] int count(std::string_view target) const;
  [[nodiscard]] int connections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bloomfront::testing
