#include "tests/e2e/crawl_fixture.h"

#include <algorithm>
#include <random>

namespace bloomfront::testing {

Words CrawlFixture::command(const std::string& verb, const Words& more) const {
  return Words{bloomfront_program(), verb, "--dir", directory, "--json"} + more;
}

Words CrawlFixture::fast_crawl(const Words& more) const {
  return command("crawl", Words{"--workers", "2", "--politeness.delay", "0"} + more);
}

Finished CrawlFixture::crawl(const Words& more) const {
  Finished finished = run(fast_crawl(more));
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished;
}

std::uint64_t CrawlFixture::status_count(const std::string& key) const {
  return json_count(run(command("status")).out, key);
}

CrawlRecord CrawlFixture::record_of(const std::string& url) const {
  std::vector<CrawlRecord> records = read_crawl_log(directory);
  std::erase_if(records, [&url](const CrawlRecord& record) { return record.url != url; });
  if (records.size() != 1) {
    throw std::runtime_error(std::to_string(records.size()) + " lines of crawl.jsonl name " + url);
  }
  return records[0];
}

std::multiset<std::string> CrawlFixture::fetched_urls() const {
  std::multiset<std::string> urls;
  for (const CrawlRecord& record : read_crawl_log(directory)) {
    if (record.outcome == "fetched") urls.insert(record.url);
  }
  return urls;
}

void CrawlFixture::expect_whole_site(const MockServer& server, int pages) const {
  const std::multiset<std::string> fetched = fetched_urls();
  EXPECT_EQ(std::ssize(read_crawl_log(directory)), pages);
  for (int page = 0; page < pages; ++page) {
    ASSERT_EQ(fetched.count(server.url("/" + std::to_string(page))), 1U) << "page " << page;
  }
}

void CrawlFixture::expect_every_fetch_archived() const {
  std::set<std::string> archived;
  for (WarcRecord& record : read_warc_records(directory)) {
    if (record.fields["WARC-Type"] == "response") archived.insert(record.fields["WARC-Target-URI"]);
  }
  for (const std::string& url : fetched_urls()) ASSERT_TRUE(archived.contains(url)) << url;
}

MockServer::Handler numbered_site(int pages, std::chrono::milliseconds delay, std::size_t padding) {
  return [=](const HttpRequest& request) {
    if (request.target == "/robots.txt") return not_found();
    const int number = std::stoi(request.target.substr(1));
    std::vector<std::string> links;
    for (const int target : {2 * number + 1, 2 * number + 2, number / 3, 0}) {
      if (target < pages) links.push_back("/" + std::to_string(target));
    }
    HttpResponse page = page_linking(links, delay);
    std::minstd_rand random(number + 1);
    for (std::size_t i = 0; i < padding; ++i) page.body += static_cast<char>('@' + random() % 63);
    return page;
  };
}

MockServer::Handler site_of(std::map<std::string, HttpResponse> pages) {
  return [pages = std::move(pages)](const HttpRequest& request) {
    const auto found = pages.find(request.target);
    return found == pages.end() ? not_found() : found->second;
  };
}

void expect_delay_kept(const std::vector<HttpRequest>& requests, std::chrono::milliseconds delay) {
  std::map<std::string, HttpRequest::Time> last_end;
  for (const HttpRequest& request : requests) {
    if (const auto last = last_end.find(request.address); last != last_end.end()) {
      ASSERT_GE((request.started - last->second) / std::chrono::milliseconds(1), delay.count())
          << request.address << request.target;
    }
    last_end[request.address] = request.ended;
  }
}

void expect_one_line(const Finished& finished, int status, const std::string& text) {
  EXPECT_EQ(finished.status, status) << finished.err;
  EXPECT_THAT(finished.err, ::testing::HasSubstr(text));
  EXPECT_EQ(std::count(finished.err.begin(), finished.err.end(), '\n'), 1) << finished.err;
}

}  // namespace bloomfront::testing
