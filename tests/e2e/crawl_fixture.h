#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tests/support/crawl_output.h"
#include "tests/support/mock_server.h"
#include "tests/support/process.h"

namespace bloomfront::testing {

// Runs the real programs on a crawl directory of its own.
class CrawlFixture : public ::testing::Test {
 protected:
  // `bloomfront VERB` on the directory, with --json and the default settings.
  [[nodiscard]] Words command(const std::string& verb, const Words& more = {}) const;
  // `bloomfront crawl` with two workers and no delay.
  [[nodiscard]] Words fast_crawl(const Words& more) const;
  // Runs fast_crawl(), and expects it to exit 0.
  Finished crawl(const Words& more) const;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] std::uint64_t status_count(const std::string& key) const;
  // The one line of crawl.jsonl for `url`. Throws if there is none or more.
  [[nodiscard]] CrawlRecord record_of(const std::string& url) const;
  // The URLs that crawl.jsonl calls fetched, repeats included.
  [[nodiscard]] std::multiset<std::string> fetched_urls() const;
  // Expects one line of crawl.jsonl for each page of a numbered_site(), and no other.
  void expect_whole_site(const MockServer& server, int pages) const;
  void expect_every_fetch_archived() const;

  TempDir scratch;
  std::filesystem::path directory = scratch / "crawl";
};

// Pages "/0" to "/N-1", each linking to two children and to pages that others link to too.
// `padding` bytes that do not compress follow the links.
[[nodiscard]] MockServer::Handler numbered_site(int pages, std::chrono::milliseconds delay = {},
                                                std::size_t padding = 0);
// These answers, and 404 for any other target.
[[nodiscard]] MockServer::Handler site_of(std::map<std::string, HttpResponse> pages);

[[nodiscard]] inline HttpResponse not_found() { return {.status = 404}; }
[[nodiscard]] inline HttpResponse plain_text(std::string body) {
  return {.type = "text/plain", .body = std::move(body)};
}

// Expects each request to a host to start at least `delay` after the one before it ended.
void expect_delay_kept(const std::vector<HttpRequest>& requests, std::chrono::milliseconds delay);

// Expects that status, and one line on standard error that holds `text`.
void expect_one_line(const Finished& finished, int status, const std::string& text);

}  // namespace bloomfront::testing
