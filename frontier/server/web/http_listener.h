#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bloomfront {

struct HttpRequest {
  std::string method;
  std::string path;
  std::string host;    // The Host header.
  std::string origin;  // The Origin header; empty if there is none.
};

struct HttpResponse {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

// Answers requests on threads of its own until it is destroyed.
class HttpListener {
 public:
  virtual ~HttpListener() = default;
  [[nodiscard]] virtual std::uint16_t port() const = 0;
};

// In the module "http". The caller owns the result. Throws std::system_error.
extern "C" HttpListener* bloomfront_listen_http(const std::string& host, std::uint16_t port,
                                                const HttpHandler& handler);

}  // namespace bloomfront
