#include "worker/reporter.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "filter/bloom/units.h"
#include "filter/url/url.h"
#include "worker/fetch/content_coding.h"

namespace bloomfront {
namespace {

// The frontier stores these, so a server must not choose their size.
constexpr std::size_t kLongestValidator = 512;
constexpr std::size_t kLongestMediaType = 128;
constexpr std::size_t kMostCookies = 64;

std::string media_type_of(std::string_view content_type) {
  const std::size_t size =
      std::min({content_type.find(';'), content_type.size(), kLongestMediaType});
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace({content_type.data(), size}));
}

void report_head(const ResponseHead& head, wire::Report& report) {
  report.set_type(media_type_of(head.content_type));
  if (!head.retry_after.empty()) {
    report.set_retry_after_ms(
        retry_after(head.retry_after, std::chrono::system_clock::now()).count());
  }
  if (!head.etag.empty() && head.etag.size() <= kLongestValidator) {
    report.set_etag(std::string(head.etag));
  }
  if (!head.last_modified.empty() && head.last_modified.size() <= kLongestValidator) {
    report.set_last_modified(std::string(head.last_modified));
  }
}

}  // namespace

void Reporter::complete(Page& page, const wire::FetchSettings& settings) {
  wire::Report& report = page.report;
  if (report.outcome() != wire::Report::ANSWERED) return;
  const bool success = report.status() / 100 == 2;
  const bool robots = page.lease.kind() == wire::Lease::ROBOTS;
  const std::size_t limit = size_limit(page.lease, settings);
  const Decoded body = decode_content(page.head.content_encoding, page.body, limit, decoded_);
  if (body.damaged && success && !page.body_cut) {
    report.set_outcome(wire::Report::BROKEN);
    report.clear_status();
    report.set_reason("the compressed body is damaged or ends too soon");
    return;
  }

  report_head(page.head, report);
  if (!page.body.empty()) report.set_bytes(body.text.size());
  if (body.cut || page.body_cut) {
    report.set_cut(true);
    report.set_reason(fmt::format("the body was cut at {}{}", format_bytes(Bytes{limit}),
                                  robots ? "" : " (fetch.max-size)"));
  }
  if (report.status() / 100 == 3 && report.status() != 304) {
    report_redirect(page);
  } else if (success && robots) {
    report.set_robots_body(std::string(body.text));
  } else if (success) {
    report_links(page, body.text, settings);
  }
}

void Reporter::report_redirect(Page& page) {
  if (page.head.location.empty()) return;
  std::string base_text;
  const std::optional<UrlView> base = parse_url(page.lease.url(), base_text);
  const auto target = base ? resolve_url(page.head.location, *base, links_) : std::nullopt;
  page.report.set_location(std::string(target ? target->text : page.head.location));
  for (const std::string_view cookie : page.head.cookies) {
    if (page.report.set_cookies().size() == kMostCookies) break;
    page.report.add_set_cookies(std::string(cookie));
  }
}

void Reporter::report_links(Page& page, std::string_view text,
                            const wire::FetchSettings& settings) {
  wire::Report& report = page.report;
  const ExtractHints hints = extract_hints(page.lease, settings);
  if (!may_hold_links(page.head.content_type, hints)) return;
  for (const std::string_view tag : page.head.robots_tags) {
    if (hints.obey_nofollow && robots_tag_forbids_links(tag, hints.user_agent)) {
      report.set_content(wire::Report::NOFOLLOW);
      return;
    }
  }
  links_.clear();
  sitemaps_.clear();
  const Extracted found =
      extractor_.extract(text, page.lease.url(), page.head.content_type, hints, links_, sitemaps_);
  static_assert(static_cast<int>(ContentKind::kNofollow) == wire::Report::NOFOLLOW);
  report.set_content(static_cast<wire::Report::Content>(found.content));
  report.set_links(links_);
  if (!sitemaps_.empty()) report.set_sitemaps(sitemaps_);
  if (found.cut) report.set_cut(true);
  if (report.reason().empty() && !found.problem.empty()) report.set_reason(found.problem);
}

}  // namespace bloomfront
