#include "frontier/core/host_health.h"

#include <algorithm>

#include "frontier/core/crawl_record.h"

namespace bloomfront {
namespace {

// Trying a connection costs a host nothing, so one that comes back is noticed within this long.
constexpr Millis kMaxConnectBackOff{60'000};
constexpr std::uint32_t kFailedPagesInDoubt = 8;

}  // namespace

Millis back_off(std::uint32_t failures, Millis cap) {
  return std::min(Millis(std::int64_t{250} << std::min(failures, 32U)), cap);
}

const HostHealth::Trouble* HostHealth::find(OriginId origin) const {
  if (troubled_.empty()) return nullptr;
  const auto found = troubled_.find(origin);
  return found == troubled_.end() ? nullptr : &found->second;
}

void HostHealth::recovered(OriginId origin, Instant lease_start) {
  const Trouble* const trouble = find(origin);
  if (trouble == nullptr || lease_start < trouble->last) return;
  if (trouble->parked) --parked_;
  troubled_.erase(origin);
}

Instant HostHealth::failed(OriginId origin, const Failure& failure, Instant now) {
  Trouble& trouble = troubled_[origin];
  trouble.cause = printable(failure.cause);
  if (trouble.rounds == 0) trouble.since = now;
  // Fetches that were under way together fail together, and count once.
  if (trouble.rounds == 0 || failure.lease_start >= trouble.last) {
    ++trouble.rounds;
    trouble.last = now;
  }
  const Millis cap = settings_.max_back_off;
  Millis wait = failure.throttled ? back_off(trouble.rounds + 1, cap)
                                  : back_off(trouble.rounds, std::min(cap, kMaxConnectBackOff));
  if (failure.retry_after > Millis(0)) wait = std::min(failure.retry_after, cap);

  if (!trouble.parked && (now - trouble.since >= settings_.park_after ||
                          (!failure.patient && trouble.rounds > retries_))) {
    trouble.parked = true;
    ++parked_;
  }
  // A crawl that keeps running tries a parked origin again.
  trouble.retry_at = std::max(trouble.retry_at,
                              now + (trouble.parked ? std::max(wait, settings_.park_after) : wait));
  return now + wait;
}

void HostHealth::refuse(OriginId origin, std::string cause) {
  recovered(origin, Instant::max());
  troubled_[origin] = {.refused = true, .cause = std::move(cause)};
}

bool HostHealth::page_failed(OriginId origin) {
  return ++troubled_[origin].failed_pages % kFailedPagesInDoubt == 0;
}

}  // namespace bloomfront
