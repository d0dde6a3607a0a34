#include "tests/frontier/core/scenario.h"

namespace bloomfront::testing {
namespace {

std::string one_a_line(const Urls& urls) {
  std::string lines;
  for (const std::string& url : urls) lines += url + '\n';
  return lines;
}

}  // namespace

wire::Report page(const Urls& links, std::uint32_t status) {
  wire::Report report;
  report.set_status(status);
  report.set_content(wire::Report::HTML);
  report.set_type("text/html");
  report.set_links(one_a_line(links));
  return report;
}

wire::Report redirect(const std::string& location) {
  wire::Report report = page({}, 302);
  report.set_location(location);
  return report;
}

wire::Report robots_file(const std::string& body) {
  wire::Report report = page();
  report.set_robots_body(body);
  return report;
}

wire::Report trouble(wire::Report::Outcome outcome) {
  wire::Report report;
  report.set_outcome(outcome);
  report.set_reason("it went wrong");
  return report;
}

Scenario::Scenario() {
  settings.politeness.delay = 0s;
  settings.politeness.robots = false;
}

void Scenario::start(const Urls& seeds, const Urls& workers, std::uint32_t capacity) {
  workers_.clear();
  held_.clear();
  open(now);
  while (frontier().busy()) settle();
  frontier().add_seeds(one_a_line(seeds), 0, now);
  frontier().end_seeds();
  for (const std::string& worker : workers) join(worker, capacity);
  settle();
}

void Scenario::join(const std::string& worker, std::uint32_t capacity) {
  workers_[worker] = {.capacity = capacity};
  wire::Request request = versioned_request(++next_id_);
  request.mutable_hello()->set_name(worker);
  frontier().receive(worker, request, now);
  settle();
  exchange(worker, nullptr);
  settle();
}

void Scenario::crash(const std::string& worker) {
  workers_.erase(worker);
  std::erase_if(held_, [&](const auto& held) { return held.second.worker == worker; });
  frontier().worker_died(worker, true, now);
  settle();
}

void Scenario::exchange(const std::string& worker, const wire::Report* report) {
  last_exchange = versioned_request(++next_id_);
  wire::Exchange& exchange = *last_exchange.mutable_exchange();
  exchange.set_session(workers_.at(worker).session);
  exchange.set_capacity(workers_.at(worker).capacity);
  exchange.set_last_work(workers_.at(worker).last_work);
  if (report != nullptr) *exchange.add_reports() = *report;
  for (const auto& [url, held] : held_) {
    if (held.worker == worker) exchange.add_holding(held.lease.id());
  }
  frontier().receive(worker, last_exchange.SerializeAsString(), now);
}

void Scenario::settle() {
  for (const Outgoing& outgoing : step(now).replies) {
    last_reply_.ParseFromString(outgoing.bytes);
    if (last_reply_.has_error()) last_error = last_reply_.error();
    if (last_reply_.has_welcome())
      workers_.at(outgoing.peer).session = last_reply_.welcome().session();
    if (!last_reply_.has_work() || !workers_.contains(outgoing.peer)) continue;
    workers_.at(outgoing.peer).last_work = last_reply_.work().number();
    for (const wire::Lease& lease : last_reply_.work().leases())
      held_[lease.url()] = {outgoing.peer, lease};
  }
}

void Scenario::pass(Millis time) {
  while (time > 0s) {
    const Millis stride = std::min<Millis>(time, 5s);
    time -= stride;
    now = {now.steady + stride, now.wall + stride};
    for (const auto& [name, worker] : workers_) {
      if (!worker.mute) exchange(name, nullptr);
    }
    settle();
  }
}

Urls Scenario::leased() const {
  Urls urls;
  for (const auto& [url, held] : held_) urls.push_back(url);
  return urls;
}

void Scenario::report(const std::string& url, wire::Report report) {
  const Held held = held_.at(url);
  report.set_lease(held.lease.id());
  exchange(held.worker, &report);
  held_.erase(url);
  settle();
}

void Scenario::give_notice(const std::string& url, void (wire::Exchange::*add_to)(std::uint64_t)) {
  const Held held = held_.at(url);
  exchange(held.worker, nullptr);
  last_exchange.set_id(++next_id_);
  (last_exchange.mutable_exchange()->*add_to)(held.lease.id());
  frontier().receive(held.worker, last_exchange, now);
  settle();
}

Urls Scenario::drain(const std::function<wire::Report(const std::string&)>& site) {
  Urls answered;
  while (!held_.empty()) {
    answered.push_back(held_.begin()->first);
    report(answered.back(), site ? site(answered.back()) : page());
  }
  return answered;
}

wire::Reply Scenario::ask(const wire::Request& request) {
  wire::Reply reply = frontier().answer(request, now);
  settle();
  return reply;
}

wire::Added Scenario::add(const Urls& urls, std::uint32_t priority) {
  wire::Request request;
  request.mutable_add()->set_urls(one_a_line(urls));
  request.mutable_add()->set_priority(priority);
  return ask(request).added();
}

wire::Checked::Verdict Scenario::check(const std::string& url) {
  wire::Request request;
  request.mutable_check()->add_urls(url);
  return ask(request).checked().verdicts(0);
}

void Scenario::control(wire::Control::Action action, const std::string& host, Millis delay) {
  wire::Request request;
  request.mutable_control()->set_action(action);
  request.mutable_control()->set_host(host);
  request.mutable_control()->set_delay_ms(delay.count());
  ask(request);
}

std::uint64_t Scenario::refused(Refusal refusal) {
  return frontier().state().tally.refused.at(static_cast<std::size_t>(refusal));
}

}  // namespace bloomfront::testing
