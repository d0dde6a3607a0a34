#pragma once

#include <curl/curl.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// What is known of a transfer that got no whole answer.
struct Failure {
  CURLcode code = CURLE_OK;
  std::string_view detail;  // libcurl's error text.
  int system_error = 0;
  bool connected = false;  // The request could be sent.
  bool proxied = false;
  std::string_view host;
};

// Whether this machine has a default route, by /proc. Sends nothing.
[[nodiscard]] bool has_default_route();

// Decides whose fault a failure is. A lost network looks like a dead host from any one transfer, so
// this remembers which hosts have answered. Not thread-safe.
class FailureJudge {
 public:
  explicit FailureJudge(std::function<bool()> has_route = has_default_route);

  void note_answer(std::string_view host);
  // Sets the report's outcome and reason.
  void judge(const Failure& failure, wire::Report& report);

 private:
  [[nodiscard]] wire::Report::Outcome outcome_of(const Failure& failure);
  [[nodiscard]] bool looks_like_outage(const Failure& failure);

  std::function<bool()> has_route_;
  std::vector<std::size_t> answered_;  // Hashes of hosts; a newer one takes an older one's slot.
  std::vector<std::size_t> silenced_;  // Those of them that have failed since the last answer.
  bool any_answer_ = false;
};

}  // namespace bloomfront
