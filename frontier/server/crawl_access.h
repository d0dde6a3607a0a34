#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "frontier/protocol/connection.h"

namespace bloomfront {

// Which crawl a command means.
struct CrawlAddress {
  std::filesystem::path directory;  // Empty when `endpoint` is given.
  std::optional<Endpoint> endpoint;
  std::optional<ClientKeys> keys;
};

// The one crawl directory in the current one. Throws std::invalid_argument if there is not just
// one.
[[nodiscard]] std::filesystem::path only_crawl_here();

// Puts a command's requests to a running frontier. For a stopped one, it answers `status` and
// `check` from the directory, and changes nothing there.
class CrawlAccess {
 public:
  explicit CrawlAccess(CrawlAddress address);
  ~CrawlAccess();

  // Throws std::runtime_error for an Error reply, or for none.
  wire::Reply call(const wire::Request& request);
  // Sends each Add that `next` gives until it returns false, several at a time, and sums the
  // answers.
  wire::Added add_all(const std::function<bool(wire::Add&)>& next);

 private:
  struct Stopped;
  Connection& connection();

  CrawlAddress address_;
  std::optional<Connection> connection_;
  std::unique_ptr<Stopped> stopped_;
};

}  // namespace bloomfront
