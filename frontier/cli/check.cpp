#include <fmt/core.h>

#include "config/json_writer.h"
#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"
#include "frontier/core/crawl_record.h"

namespace bloomfront {
namespace {

std::string_view verdict_words(const wire::Checked::Verdict& verdict) {
  return verdict.probably_seen() ? "probably seen" : "definitely not seen";
}

std::optional<std::string> due_text(const wire::Checked::Verdict& verdict) {
  if (verdict.due_ms() == 0) return std::nullopt;
  return iso_time(WallTime(Millis(verdict.due_ms())));
}

JsonObject verdict_json(const wire::Checked::Verdict& verdict) {
  const std::string& rule = verdict.stopped_by();
  return JsonObject()
      .add("url", verdict.url())
      .add("verdict", verdict_words(verdict))
      .add("probably_seen", verdict.probably_seen())
      .add("key", verdict.key())
      .add("stopped_by", rule.empty() ? std::nullopt : std::optional(rule))
      .add("expires", verdict.expires())
      .add("due", due_text(verdict));
}

void print_verdict(const wire::Checked::Verdict& verdict) {
  constexpr std::size_t kWhole = std::string::npos;
  fmt::print("{}: {}\n  key: {}\n", printable(verdict.url(), kWhole), verdict_words(verdict),
             printable(verdict.key(), kWhole));
  if (!verdict.stopped_by().empty()) fmt::print("  stopped: {}\n", printable(verdict.stopped_by()));
  if (const auto due = due_text(verdict)) {
    fmt::print("  next due: {}\n", *due);
  } else if (verdict.expires()) {
    fmt::print("  expires: its lifetime starts when it has been fetched\n");
  }
}

int run_check(const Arguments& arguments) {
  wire::Request request;
  for (const std::string& url : arguments.operands()) request.mutable_check()->add_urls(url);
  const wire::Reply reply = CrawlAccess(crawl_address(arguments)).call(request);
  std::vector<JsonObject> objects;
  for (const wire::Checked::Verdict& verdict : reply.checked().verdicts()) {
    if (!verdict.invalid().empty()) {
      throw std::invalid_argument(fmt::format("\"{}\" is no URL to fetch: {}",
                                              printable(verdict.url()), verdict.invalid()));
    }
    objects.push_back(verdict_json(verdict));
    if (!arguments.json()) print_verdict(verdict);
  }
  if (arguments.json()) fmt::print("{}\n", JsonObject().add("urls", objects).str());
  return 0;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Ask a crawl whether it has seen a URL",
          .description =
              "Says \"definitely not seen\" or \"probably seen\", with the dedup key, the scope, "
              "blocklist or robots.txt rule that would stop the URL, and when it is next due. "
              "Nothing is marked seen, and the crawl may be running or stopped.",
          .operands = {"URL...", 1, Operands::kMany},
          .flags = address_flags(),
          .json = true,
          .examples = {{"Why was this page not crawled?",
                        "bloomfront check https://example.org/a --dir crawl-example.org"}},
          .run = run_check};
}

}  // namespace bloomfront
