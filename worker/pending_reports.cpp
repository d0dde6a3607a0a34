#include "worker/pending_reports.h"

#include "frontier/protocol/endpoint.h"
#include "worker/extract/link_extractor.h"

namespace bloomfront {
namespace {

// An Exchange takes reports until it has passed this size.
constexpr std::size_t kExchangeBytes = std::size_t{4} << 20;
static_assert(2 * kExchangeBytes + kMaxLinkBytes < kMaxMessageBytes);

}  // namespace

void PendingReports::add(wire::Report report) {
  ++reports_;
  bytes_ += report.ByteSizeLong();
  unsent_.push_back(std::move(report));
}

void PendingReports::fill(wire::Exchange& exchange) {
  for (std::size_t size = 0; !unsent_.empty() && size < kExchangeBytes; unsent_.pop_front()) {
    size += unsent_.front().ByteSizeLong();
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
  for (const wire::Report& report : request.reports) bytes_ -= report.ByteSizeLong();
  return request;
}

void PendingReports::resend_up_to(std::uint64_t id) {
  for (; !unanswered_.empty() && unanswered_.front().id <= id; unanswered_.pop_front()) {
    for (wire::Report& report : unanswered_.front().reports) unsent_.push_back(std::move(report));
  }
}

}  // namespace bloomfront
