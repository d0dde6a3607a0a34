#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/frontier/rig.h"
#include "tests/support/crawl_output.h"

namespace bloomfront::testing {

using Urls = std::vector<std::string>;

[[nodiscard]] wire::Report page(const Urls& links = {}, std::uint32_t status = 200);
[[nodiscard]] wire::Report redirect(const std::string& location);
[[nodiscard]] wire::Report robots_file(const std::string& body);
[[nodiscard]] wire::Report trouble(wire::Report::Outcome outcome);

// Tells a frontier a story, one event at a time, on a clock that moves only when told to.
// It starts with no delay and with robots.txt off.
class Scenario : public Rig {
 public:
  Scenario();

  Now now = kRigStart;

  // Opens the crawl, again if it is open, as after kill -9. `workers` join with room for
  // `capacity`.
  void start(const Urls& seeds, const Urls& workers = {"w"}, std::uint32_t capacity = 100);
  void join(const std::string& worker, std::uint32_t capacity = 100);
  void mute(const std::string& worker) { workers_.at(worker).mute = true; }
  void crash(const std::string& worker);
  // Workers that are not mute keep sending their heartbeats.
  void pass(Millis time);
  void settle();

  // What is leased now, in the order of the URLs.
  [[nodiscard]] Urls leased() const;
  [[nodiscard]] const wire::Lease& lease(const std::string& url) const {
    return held_.at(url).lease;
  }
  [[nodiscard]] const std::string& holder(const std::string& url) const {
    return held_.at(url).worker;
  }
  void report(const std::string& url, wire::Report report = page());
  // Says how its fetch has ended, and keeps the report back.
  void note_fetched(const std::string& url) { give_notice(url, &wire::Exchange::add_fetched); }
  void note_throttled(const std::string& url) { give_notice(url, &wire::Exchange::add_throttled); }
  // Answers whatever is leased until nothing is. Returns the URLs in the order of their answers.
  Urls drain(const std::function<wire::Report(const std::string&)>& site = {});

  wire::Reply ask(const wire::Request& request);
  wire::Added add(const Urls& urls, std::uint32_t priority = 0);
  wire::Checked::Verdict check(const std::string& url);
  void control(wire::Control::Action action, const std::string& host = "", Millis delay = {});
  [[nodiscard]] wire::Status status() { return frontier().status(true); }
  [[nodiscard]] std::uint64_t refused(Refusal refusal);
  [[nodiscard]] std::vector<CrawlRecord> records() const { return read_crawl_log(path()); }

  // The last Exchange that was sent, and the last Error that came back.
  wire::Request last_exchange;
  std::optional<wire::Error> last_error;

 private:
  struct Worker {
    std::uint64_t session = 0;
    std::uint64_t last_work = 0;
    std::uint32_t capacity = 0;
    bool mute = false;
  };
  struct Held {
    std::string worker;
    wire::Lease lease;
  };
  void give_notice(const std::string& url, void (wire::Exchange::*add_to)(std::uint64_t));
  void exchange(const std::string& worker, const wire::Report* report);

  std::map<std::string, Worker> workers_;
  std::map<std::string, Held> held_;
  std::uint64_t next_id_ = 0;
  wire::Reply last_reply_;
};

}  // namespace bloomfront::testing
