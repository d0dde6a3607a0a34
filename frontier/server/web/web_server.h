#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "config/settings.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// Serves the status page, /status.json, /metrics and /health from threads of its own. Nothing that
// it serves can change a crawl.
class WebServer {
 public:
  // Called from the server's threads, one call at a time and at most a few times a second. Returns
  // nothing if the event loop does not answer within a second or two.
  using StatusSource = std::function<std::optional<wire::Status>()>;

  // Listens on `settings.http`; port 0 picks a free one. Throws std::runtime_error if it
  // cannot listen there.
  WebServer(const Settings::Server& settings, StatusSource source);
  // Waits for a call of the source that is under way.
  ~WebServer();

  // Such as "http://127.0.0.1:9090/".
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  class Site;
  std::unique_ptr<Site> site_;
  std::string url_;
};

}  // namespace bloomfront
