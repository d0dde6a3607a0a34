#include "worker/pending_reports.h"

#include "frontier/protocol/endpoint.h"
#include "worker/extract/limits.h"

namespace bloomfront {
namespace {

// Reports wait while this much is under way. On a slow link, more would delay every answer until
// the worker gave up.
constexpr std::size_t kWindowBytes = std::size_t{1} << 20;
static_assert(4 * kWindowBytes + kMaxLinkBytes < kMaxMessageBytes);

}  // namespace

void PendingReports::add(wire::Report report) {
  ++reports_;
  bytes_ += report.ByteSizeLong();
  unsent_.push_back(std::move(report));
}

bool PendingReports::window_full() const { return sent_bytes_ >= kWindowBytes; }

void PendingReports::fill(wire::Exchange& exchange) {
  for (; !unsent_.empty() && !window_full(); unsent_.pop_front()) {
    sent_bytes_ += unsent_.front().ByteSizeLong();
    exchange.mutable_reports()->Add(std::move(unsent_.front()));
  }
}

void PendingReports::sent(wire::Request& request, std::chrono::steady_clock::time_point now) {
  unanswered_.push_back(
      {request.id(), now, std::move(*request.mutable_exchange()->mutable_reports())});
}

std::optional<PendingReports::SentRequest> PendingReports::acknowledge(std::uint64_t id) {
  resend_up_to(id - 1);
  if (unanswered_.empty() || unanswered_.front().id != id) return std::nullopt;
  SentRequest request = std::move(unanswered_.front());
  unanswered_.pop_front();
  reports_ -= request.reports.size();
  for (const wire::Report& report : request.reports) {
    const std::size_t size = report.ByteSizeLong();
    bytes_ -= size;
    sent_bytes_ -= size;
  }
  return request;
}

void PendingReports::resend_up_to(std::uint64_t id) {
  for (; !unanswered_.empty() && unanswered_.front().id <= id; unanswered_.pop_front()) {
    for (wire::Report& report : unanswered_.front().reports) {
      sent_bytes_ -= report.ByteSizeLong();
      unsent_.push_back(std::move(report));
    }
  }
}

}  // namespace bloomfront
