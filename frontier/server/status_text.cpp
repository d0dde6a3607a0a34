#include "frontier/server/status_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "filter/bloom/units.h"
#include "frontier/core/crawl_record.h"

namespace bloomfront {
namespace {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace

std::string counts_text(const google::protobuf::RepeatedPtrField<wire::Count>& counts) {
  std::string text;
  for (const wire::Count& count : counts) {
    text +=
        (text.empty() ? "" : ", ") + format_count(count.count()) + ' ' + printable(count.name());
  }
  return text;
}

std::string status_text(const wire::Status& status, bool detailed) {
  std::string text;
  const auto row = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<10}{}\n", name, value);
  };
  const auto if_any = [](std::uint64_t count, const std::string& value) {
    return count > 0 ? value : "";
  };
  if (detailed) {
    row("State",
        status.state() + (status.end_reason().empty() ? "" : " (" + status.end_reason() + ")"));
  }
  row("Fetched",
      fmt::format("{}, {}{}", counted(status.fetched(), "page"),
                  format_bytes({status.body_bytes()}),
                  if_any(status.fetched(), " (" + counts_text(status.statuses()) + ")")));
  row("Failed", if_any(status.failed(), format_count(status.failed())));
  row("Skipped", if_any(status.skipped(), format_count(status.skipped())));
  row("Queued",
      if_any(status.queued() + status.in_flight() + (detailed ? 1 : 0),
             fmt::format("{}, and {} in flight; {} known{}", format_count(status.queued()),
                         format_count(status.in_flight()), counted(status.hosts(), "host"),
                         if_any(status.parked_hosts(),
                                ", " + format_count(status.parked_hosts()) + " parked"))));
  row("Scheduled", if_any(status.scheduled(), counted(status.scheduled(), "expiring URL")));
  row("Links", fmt::format("{} found, {} new", format_count(status.discovered()),
                           format_count(status.admitted())));
  row("Refused", counts_text(status.refused()));
  row("Blocked", counts_text(status.blocked()));
  row("Filter",
      fmt::format("{} in {}, error rate {:.2g} (target {:g})",
                  format_bytes({status.filter_bytes()}), counted(status.stages_size(), "stage"),
                  status.error_rate(), status.target_error_rate()));
  if (!detailed) return text;

  row("Shards",
      if_any(status.shards(),
             fmt::format("{}, {} in transit{}", status.shards(),
                         format_count(status.in_transit()) + " batches",
                         if_any(status.missing_shards_size(),
                                fmt::format("; the sums leave out {}, which did not answer",
                                            fmt::join(status.missing_shards(), ", "))))));
  row("Workers", if_any(status.workers_size(), std::to_string(status.workers_size())));
  std::string_view heading = "Hosts";
  for (const wire::Status::Host& host : status.busiest_hosts()) {
    row(std::exchange(heading, ""),
        fmt::format("{}  {} queued, delay {}, {}", printable(host.origin()),
                    format_count(host.queued()), format_duration(Millis(host.delay_ms())),
                    printable(host.state())));
  }
  heading = "Failures";
  for (int i = 0; i < std::min(status.recent_failures_size(), 5); ++i) {
    const wire::Status::Failure& failure = status.recent_failures(i);
    row(std::exchange(heading, ""), printable(failure.url()) + "  " + printable(failure.reason()));
  }
  return text;
}

}  // namespace bloomfront
