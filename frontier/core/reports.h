#pragma once

#include <string>
#include <vector>

#include "frontier/core/crawl_state.h"
#include "frontier/core/intake.h"
#include "frontier/protocol/throttled.h"

namespace bloomfront {

// Decides what follows from a lease's end: a record, new links, a retry or a back-off.
class Reports {
 public:
  // Why the crawl may not have got far. These are for the closing summary.
  struct Findings {
    std::string dead_end;              // Why the first page led nowhere.
    std::vector<std::string> strayed;  // "SEED redirects to URL", outside its domain.
    bool any_answer = false;
  };

  Reports(CrawlState& crawl, Intake& intake) : crawl_(crawl), intake_(intake) {}

  // Passes over a report whose lease the session does not hold.
  void take_all(Session& session, const google::protobuf::RepeatedPtrField<wire::Report>& reports);
  // Frees the hosts of fetches that have ended well, and holds those that asked for a pause.
  void take_notices(Session& session, const wire::Exchange& exchange);
  // The lease's worker is gone. `crashed`: it died, perhaps of this URL. `alone`: it held no other.
  void take_back(const Lease& lease, bool crashed, bool alone);

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  void take(const Lease& lease, const wire::Report& report);
  void take_page(const Lease& lease, const wire::Report& report);
  void take_answer(const Lease& lease, const Entry& entry, const wire::Report& report);
  void take_links(const Entry& entry, const wire::Report& report);
  void take_redirect(const Lease& lease, const Entry& entry, const wire::Report& report);
  bool retry(const Lease& lease, Taken& taken, bool back_off_url);

  void take_robots(const Lease& lease, const wire::Report& report);
  void adopt_robots(OriginId origin, std::string_view body);

  void note_answer(OriginId origin);
  void host_failed(OriginId origin, const Lease& lease, const wire::Report& report,
                   std::string_view context);
  void end_turn(const Lease& lease);

  CrawlState& crawl_;
  Intake& intake_;
  Findings findings_;
  std::vector<std::pair<Lease, const wire::Report*>> released_;
  std::string url_;  // Of the entry whose links are being taken.
  std::string scratch_;
};

[[nodiscard]] Ending answered(const wire::Report& report);
[[nodiscard]] bool is_redirect(const wire::Report& report);

}  // namespace bloomfront
