#include "frontier/server/web/web_server.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <mutex>
#include <set>
#include <system_error>

#include "config/module.h"
#include "config/setting_checks.h"
#include "filter/url/host.h"
#include "filter/url/url.h"
#include "frontier/server/web/http_listener.h"
#include "frontier/server/web/metrics.h"
#include "frontier/server/web/page_files.h"
#include "frontier/server/web/status_json.h"

namespace bloomfront {
namespace {

// However many people watch, the event loop is asked no more often than this.
constexpr std::chrono::milliseconds kStatusLifetime{250};

// The canonical host of "host:port"; empty if there is none.
std::string host_in(std::string_view authority) {
  const std::string text = fmt::format("http://{}/", authority);
  std::string scratch;
  const std::optional<UrlView> url = parse_url(text, scratch);
  return url ? std::string(url->host()) : "";
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

class WebServer::Site {
 public:
  Site(const Settings::Server& settings, StatusSource source)
      : source_(std::move(source)),
        names_{"localhost", host_in(settings.http), host_in(machine_name())} {
    for (const std::string& name : settings.http_names) names_.insert(host_in(name));
    names_.erase("");
    const Address address = parse_address(settings.http);
    const auto listen =
        load_module<decltype(bloomfront_listen_http)>("http", "bloomfront_listen_http");
    listener_.reset(listen(address.host, address.port, [this](const HttpRequest& request) {
      HttpResponse response = answer(request);
      response.headers = {{"Content-Security-Policy",
                           "default-src 'none'; script-src 'self'; style-src 'self'; connect-src "
                           "'self'; img-src data:; "
                           "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                           "require-trusted-types-for 'script'"},
                          {"Cross-Origin-Resource-Policy", "same-origin"},
                          {"X-Content-Type-Options", "nosniff"},
                          {"Cache-Control", "no-store"},
                          {"Allow", "GET, HEAD"}};
      return response;
    }));
  }

  [[nodiscard]] std::uint16_t port() const { return listener_->port(); }

 private:
  HttpResponse answer(const HttpRequest& request) {
    // Another site can point a name of its own at this address, but cannot use the address itself
    // as its origin.
    const std::string host = host_in(request.host);
    if (!request.host.empty() && !names_.contains(host) && (host.empty() || !is_ip_address(host))) {
      return {.status = 403,
              .body =
                  "This host name is not allowed. Use the address, or add the name to "
                  "server.http-name.\n"};
    }
    if (!request.origin.empty() && request.origin != "http://" + request.host &&
        request.origin != "https://" + request.host) {
      return {.status = 403, .body = "Pages of other sites may not read this.\n"};
    }
    if (request.method != "GET" && request.method != "HEAD")
      return {.status = 405, .body = "This server is read-only.\n"};

    const std::string& path = request.path;
    if (path == "/") return {.type = "text/html; charset=utf-8", .body = kPageHtml};
    if (path == "/page.css") return {.type = "text/css; charset=utf-8", .body = kPageCss};
    if (path == "/page.js") return {.type = "text/javascript; charset=utf-8", .body = kPageScript};
    if (path != "/status.json" && path != "/metrics" && path != "/health" && path != "/healthz") {
      return {.status = 404, .body = "Try /, /status.json, /metrics or /health.\n"};
    }

    const std::optional<wire::Status> status = recent_status();
    if (!status) return {.status = 503, .body = "The frontier does not answer.\n"};
    if (path == "/metrics")
      return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_text(*status)};
    if (path == "/status.json")
      return {.type = "application/json; charset=utf-8", .body = status_json(*status).str() + '\n'};
    return {.body = "ok\n"};
  }

  std::optional<wire::Status> recent_status() {
    const std::lock_guard lock(mutex_);
    if (std::chrono::steady_clock::now() >= stale_at_) {
      status_ = source_();
      stale_at_ = std::chrono::steady_clock::now() + kStatusLifetime;
    }
    return status_;
  }

  StatusSource source_;
  std::set<std::string> names_;
  std::mutex mutex_;
  std::optional<wire::Status> status_;
  std::chrono::steady_clock::time_point stale_at_;
  std::unique_ptr<HttpListener> listener_;  // Last, so that its threads end first.
};

WebServer::WebServer(const Settings::Server& settings, StatusSource source) {
  try {
    site_ = std::make_unique<Site>(settings, std::move(source));
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot serve the status page on {}: {}; choose another server.http",
                    settings.http, error.code().message()));
  }
  url_ = fmt::format("http://{}:{}/", host_in(checked_address(settings.http)), site_->port());
}

WebServer::~WebServer() = default;

}  // namespace bloomfront
