#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// Keeps each report until the frontier has answered an Exchange that carried it.
class PendingReports {
 public:
  struct SentRequest {
    std::uint64_t id = 0;
    std::chrono::steady_clock::time_point time;
    google::protobuf::RepeatedPtrField<wire::Report> reports;
  };

  void add(wire::Report report);

  // Moves the oldest unsent reports, as many as may be under way, into `exchange`.
  void fill(wire::Exchange& exchange);
  // Takes them back from a request that has been sent.
  void sent(wire::Request& request, std::chrono::steady_clock::time_point now);

  // Hands over request `id`, if it still waits. The frontier answers in order, so earlier requests
  // that still wait were lost: their reports become unsent again.
  std::optional<SentRequest> acknowledge(std::uint64_t id);
  // Makes the reports of every request up to `id` unsent again.
  void resend_up_to(std::uint64_t id);

  // True when fill() would take none.
  [[nodiscard]] bool window_full() const;
  [[nodiscard]] std::size_t unsent() const { return unsent_.size(); }
  [[nodiscard]] std::size_t unsent_bytes() const { return bytes_ - sent_bytes_; }
  [[nodiscard]] std::size_t unanswered_requests() const { return unanswered_.size(); }
  [[nodiscard]] std::size_t reports() const { return reports_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::deque<wire::Report> unsent_;
  std::deque<SentRequest> unanswered_;
  std::size_t reports_ = 0;
  std::size_t bytes_ = 0;
  std::size_t sent_bytes_ = 0;
};

}  // namespace bloomfront
