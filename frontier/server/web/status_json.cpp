#include "frontier/server/web/status_json.h"

namespace bloomfront {
namespace {

JsonObject as_json(const wire::Status::Stage& stage) {
  return JsonObject()
      .add("capacity", stage.capacity())
      .add("count", stage.count())
      .add("bytes", stage.bytes())
      .add("error_rate", stage.error_rate());
}

JsonObject as_json(const wire::Status::Worker& worker) {
  return JsonObject()
      .add("name", worker.name())
      .add("in_flight", worker.in_flight())
      .add("reported", worker.reported());
}

JsonObject as_json(const wire::Status::Host& host) {
  return JsonObject()
      .add("origin", host.origin())
      .add("queued", host.queued())
      .add("finished", host.finished())
      .add("delay_ms", host.delay_ms())
      .add("state", host.state());
}

JsonObject as_json(const wire::Status::Failure& failure) {
  return JsonObject()
      .add("url", failure.url())
      .add("reason", failure.reason())
      .add("time_ms", failure.time_ms());
}

JsonObject as_json(const google::protobuf::RepeatedPtrField<wire::Count>& counts) {
  JsonObject object;
  for (const wire::Count& count : counts) object.add(count.name(), count.count());
  return object;
}

template <typename Message>
std::vector<JsonObject> as_json(const google::protobuf::RepeatedPtrField<Message>& messages) {
  std::vector<JsonObject> objects;
  for (const Message& message : messages) objects.push_back(as_json(message));
  return objects;
}

}  // namespace

JsonObject status_json(const wire::Status& status) {
  const std::vector<std::uint32_t> missing(status.missing_shards().begin(),
                                           status.missing_shards().end());
  return JsonObject()
      .add("state", status.state())
      .add("end_reason",
           status.end_reason().empty() ? std::nullopt : std::optional(status.end_reason()))
      .add("fetched", status.fetched())
      .add("failed", status.failed())
      .add("skipped", status.skipped())
      .add("queued", status.queued())
      .add("in_flight", status.in_flight())
      .add("scheduled", status.scheduled())
      .add("discovered", status.discovered())
      .add("admitted", status.admitted())
      .add("retries", status.retries())
      .add("body_bytes", status.body_bytes())
      .add("statuses", as_json(status.statuses()))
      .add("refused", as_json(status.refused()))
      .add("blocked", as_json(status.blocked()))
      .add("hosts", status.hosts())
      .add("parked_hosts", status.parked_hosts())
      .add("filter_bytes", status.filter_bytes())
      .add("stages", status.stages_size())
      .add("stage_details", as_json(status.stages()))
      .add("error_rate", status.error_rate())
      .add("target_error_rate", status.target_error_rate())
      .add("uptime_ms", status.uptime_ms())
      .add("workers", as_json(status.workers()))
      .add("busiest_hosts", as_json(status.busiest_hosts()))
      .add("recent_failures", as_json(status.recent_failures()))
      .add("shards", status.shards())
      .add("missing_shards", missing)
      .add("in_transit", status.in_transit());
}

}  // namespace bloomfront
