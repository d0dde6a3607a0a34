#include <fmt/core.h>

#include "filter/url/host.h"
#include "frontier/core/reports.h"

namespace bloomfront {
namespace {

constexpr std::size_t kStrayedSeedsShown = 5;

bool chain_holds(std::string_view chain, std::uint64_t hop) {
  for (Decoder in(chain); !in.done();) {
    if (in.raw<std::uint64_t>() == hop) return true;
  }
  return false;
}

}  // namespace

void Reports::take_redirect(const Lease& lease, const Entry& entry, const wire::Report& report) {
  Ending ending = answered(report);
  std::string target_scratch;
  std::string bare_scratch;
  const std::optional<UrlView> written = parse_url(report.location(), target_scratch);
  if (!written) {
    crawl_.tally.count_refusal(Refusal::kInvalid);
    ending.reason = "it redirects to something that is not an http(s) URL";
    if (crawl_.tally.fetched == 0) findings_.dead_end = ending.reason;
    return crawl_.finish(lease.origin, lease.ticket, entry, ending);
  }
  const UrlView target = without_userinfo(*written, bare_scratch);
  ending.location = target.text;
  if (entry.hops() >= crawl_.settings.fetch.max_redirects) {
    crawl_.tally.count_refusal(Refusal::kTooManyRedirects);
    ending.outcome = Outcome::kFailed;
    ending.reason = "too many redirects (fetch.max-redirects)";
    return crawl_.finish(lease.origin, lease.ticket, entry, ending);
  }

  const UrlView source = parse_url(url_, scratch_).value();
  const auto hop_of = [&](const UrlView& url) {
    std::string key;
    return crawl_.gate.fingerprint(dedup_key(url, crawl_.settings.url, key)).low;
  };
  std::string chain(entry.chain);
  Encoder(chain).raw(hop_of(source));
  Entry next{.parent = url_,
             .depth = entry.depth,
             .seed = entry.seed,
             .sitemap = entry.sitemap,
             .strayed = entry.strayed,
             .nesting = entry.nesting,
             .chain = chain};
  if (entry.seed && !entry.strayed &&
      registrable_domain(source.host()) != registrable_domain(target.host())) {
    next.strayed = true;
    if (findings_.strayed.size() < kStrayedSeedsShown && crawl_.scope.refuses(target, {})) {
      findings_.strayed.push_back(fmt::format("{} redirects to {}", source.text, target.text));
    }
  }

  if (!chain_holds(chain, hop_of(target))) {
    intake_.add_links(target.text, kRedirectLane, next);
    return crawl_.finish(lease.origin, lease.ticket, entry, ending);
  }
  // The chain has come back, as when a page sets a cookie and redirects to itself. This is that
  // entry's next attempt, so it does not pass the gate again.
  const bool to_itself = hop_of(target) == hop_of(source);
  std::string parent(parent_prefix(entry, source.root()));
  if (to_itself) {
    next.parent = parent.append(entry.parent);
    next.expiring = entry.expiring;
    next.revisit = entry.revisit;
  }
  next.repeat = entry.repeat || !to_itself;
  intake_.add_attempt(target, next);
  if (to_itself || entry.repeat) return crawl_.queues.finish(lease.origin, lease.ticket, false);
  crawl_.finish(lease.origin, lease.ticket, entry, ending);
}

}  // namespace bloomfront
