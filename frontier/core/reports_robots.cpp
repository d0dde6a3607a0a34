#include "frontier/core/reports.h"

namespace bloomfront {
namespace {

constexpr std::uint32_t kMaxRobotsHops = 5;  // RFC 9309 section 2.3.1.2.

}  // namespace

void Reports::take_robots(const Lease& lease, const wire::Report& report) {
  const RobotsErrand& errand = *lease.errand;
  const bool has_status = report.outcome() == wire::Report::ANSWERED;
  if (has_status && is_redirect(report) && errand.hops < kMaxRobotsHops) {
    std::string bare_scratch;
    if (const auto written = parse_url(report.location(), scratch_)) {
      const UrlView target = without_userinfo(*written, bare_scratch);
      // The scope does not bind it, but a blocked host gets no request of any kind.
      const auto verdict = crawl_.scope.refuses(target, {.seed = true});
      if (!verdict || verdict->refusal == Refusal::kExcluded) {
        const OriginId next = crawl_.origin_id(target.root());
        crawl_.errands[next].push_back({errand.origin, std::string(target.text), errand.hops + 1});
        return crawl_.wake(next);
      }
    }
  }

  if (report.outcome() == wire::Report::REFUSED) {
    crawl_.health.refuse(errand.origin, printable(report.reason()));
  } else if (!has_status || report.status() >= 500 || is_passing_error(report.status())) {
    host_failed(errand.origin, lease, report, has_status || errand.hops > 0 ? "robots.txt: " : "");
  } else {
    // Any other answer that is not the file allows everything (section 2.3.1.3).
    const std::string_view body =
        report.status() / 100 == 2 ? report.robots_body() : std::string_view();
    adopt_robots(errand.origin, body);
    // Most redirects lead from http to https, or to "www.", whose own robots.txt this then is.
    if (lease.origin != errand.origin && !is_redirect(report) &&
        errand.url == std::string(crawl_.queues[lease.origin].name) + "/robots.txt") {
      adopt_robots(lease.origin, body);
    }
  }
  crawl_.awaiting_robots.erase(errand.origin);
  crawl_.wake(errand.origin);
}

void Reports::adopt_robots(OriginId origin, std::string_view body) {
  crawl_.health.recovered(origin, crawl_.now.steady);
  const RobotsRules& rules = crawl_.robots.store(origin, body, crawl_.now.wall);
  if (!crawl_.settings.scope.sitemaps || crawl_.settings.scope.max_depth == 0U) return;

  url_.assign(crawl_.queues[origin].name).append("/robots.txt");
  const UrlView base = parse_url(url_, scratch_).value();
  std::string sitemaps;
  std::string scratch;
  for (const std::string& written : rules.sitemaps()) {
    if (const auto url = resolve_url(written, base, scratch))
      sitemaps.append(url->text).append("\n");
  }
  intake_.add_links(sitemaps, 0, {.parent = url_, .sitemap = true});
}

}  // namespace bloomfront
