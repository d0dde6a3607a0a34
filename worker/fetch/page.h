#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "frontier/protocol/bloomfront.pb.h"
#include "worker/extract/link_extractor.h"
#include "worker/fetch/http_head.h"

namespace bloomfront {

// One lease on its way from the fetch, through the archive, to its report. It cannot move, because
// `head` points into `head_block`.
struct Page {
  Page() = default;
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  wire::Lease lease;
  // The fetcher sets the outcome, status, reason, time and size; the Reporter sets the rest.
  wire::Report report;
  std::chrono::system_clock::time_point started;
  std::string address;  // The server's; empty behind a proxy.
  std::string head_block;
  ResponseHead head;
  // Not in chunks, but still compressed. Empty when neither links nor the archive need it.
  std::string body;
  bool body_cut = false;  // The download was stopped at the size limit.
};

// The report that hands a lease back to the frontier, at no cost in retries.
[[nodiscard]] inline wire::Report returned(const wire::Lease& lease) {
  wire::Report report;
  report.set_lease(lease.id());
  report.set_outcome(wire::Report::RETURNED);
  return report;
}

// The most bytes of a body that are read, before or after decompression.
[[nodiscard]] inline std::size_t size_limit(const wire::Lease& lease,
                                            const wire::FetchSettings& settings) {
  constexpr std::size_t kRobotsBytes = std::size_t{512} << 10;
  return lease.kind() == wire::Lease::ROBOTS ? kRobotsBytes : settings.max_size();
}

[[nodiscard]] inline ExtractHints extract_hints(const wire::Lease& lease,
                                                const wire::FetchSettings& settings) {
  return {.sitemap = lease.kind() == wire::Lease::SITEMAP,
          .seed = lease.seed(),
          .obey_nofollow = settings.obey_nofollow(),
          .user_agent = settings.user_agent()};
}

}  // namespace bloomfront
