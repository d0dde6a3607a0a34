#include "frontier/server/web/metrics.h"

#include <fmt/core.h>

#include <map>

#include "config/configuration.h"
#include "config/json_writer.h"
#include "config/text.h"

namespace bloomfront {
namespace {

// Blocklist labels come from users' files, and one byte that is not UTF-8 would fail a whole
// scrape.
std::string label_value(std::string_view text) {
  std::string value = "\"";
  for (const char c : as_utf8(text)) {
    if (c == '\\' || c == '"' || c == '\n') value += '\\';
    value += c == '\n' ? 'n' : c;
  }
  return value + '"';
}

class Exposition {
 public:
  // Starts a metric. A name that ends in "_total" is a counter.
  Exposition& metric(std::string_view name, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP bloomfront_{0} {1}\n# TYPE bloomfront_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  Exposition& value(double number, std::string_view label = "", std::string_view text = "") {
    text_ += fmt::format("bloomfront_{}{} {}\n", name_,
                         label.empty() ? "" : fmt::format("{{{}={}}}", label, label_value(text)),
                         number);
    return *this;
  }

  void values(std::string_view label,
              const google::protobuf::RepeatedPtrField<wire::Count>& counts) {
    std::map<std::string, double> sums;  // Two names may be one once they are made valid.
    for (const wire::Count& count : counts) sums[as_utf8(count.name())] += count.count();
    for (const auto& [name, sum] : sums) value(sum, label, name);
  }

  template <typename Number>
  void by_stage(const wire::Status& status, Number (wire::Status::Stage::*field)() const) {
    for (int i = 0; i < status.stages_size(); ++i)
      value((status.stages(i).*field)(), "stage", std::to_string(i + 1));
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

}  // namespace

std::string metrics_text(const wire::Status& status) {
  using Stage = wire::Status::Stage;
  Exposition out;
  out.metric("build_info", "Always 1.").value(1, "version", version());
  out.metric("uptime_seconds", "Time since this run started.").value(status.uptime_ms() / 1000.0);
  out.metric("paused", "1 while the crawl is paused.").value(status.state() == "paused");

  out.metric("fetched_total", "Fetches that got an HTTP answer.").value(status.fetched());
  out.metric("failed_total", "URLs that got none, after all retries.").value(status.failed());
  out.metric("skipped_total", "Queued URLs that were not fetched.").value(status.skipped());
  out.metric("retries_total", "Fetches that were tried again.").value(status.retries());
  out.metric("responses_total", "HTTP answers, by class of status.")
      .values("class", status.statuses());
  out.metric("body_bytes_total", "Size of the bodies, decompressed.").value(status.body_bytes());
  out.metric("discovered_total", "Links found, repeats included.").value(status.discovered());
  out.metric("admitted_total", "URLs that the filter took as new.").value(status.admitted());
  out.metric("refused_total", "Links that were not queued, by reason.")
      .values("reason", status.refused());
  out.metric("blocked_total", "Links on a blocklist, by its label.")
      .values("label", status.blocked());

  out.metric("queued", "URLs that wait for their turn.").value(status.queued());
  out.metric("in_flight", "URLs that workers hold.").value(status.in_flight());
  out.metric("scheduled", "Expiring URLs that wait for their due time.").value(status.scheduled());
  out.metric("hosts", "Hosts that the frontier tracks.").value(status.hosts());
  out.metric("parked_hosts", "Hosts left for the next run.").value(status.parked_hosts());
  out.metric("workers", "Connected workers.").value(status.workers_size());

  out.metric("filter_bytes", "Memory of the filters.").value(status.filter_bytes());
  out.metric("filter_stages", "Stages in the chain.").value(status.stages_size());
  out.metric("filter_error_rate", "The chance that the next new URL is wrongly dropped.")
      .value(status.error_rate());
  out.metric("filter_target_error_rate", "filter.error-rate.").value(status.target_error_rate());
  out.metric("stage_urls", "URLs in a stage.").by_stage(status, &Stage::count);
  out.metric("stage_capacity_urls", "URLs that a stage can hold.")
      .by_stage(status, &Stage::capacity);
  out.metric("stage_bytes", "Memory of a stage.").by_stage(status, &Stage::bytes);

  out.metric("shards", "Frontiers in the cluster; 0 without one.").value(status.shards());
  out.metric("missing_shards", "Shards that did not answer.").value(status.missing_shards_size());
  out.metric("batches_in_transit", "Batches of links that wait in outboxes.")
      .value(status.in_transit());
  return out.text();
}

}  // namespace bloomfront
