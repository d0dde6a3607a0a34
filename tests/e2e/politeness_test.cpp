// Politeness, judged by the servers' own logs.
#include <algorithm>
#include <array>
#include <ctime>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

class Politeness : public CrawlFixture {
 protected:
  [[nodiscard]] Words seeds_on(const MockServer& server, int hosts) const {
    std::string seeds;
    for (int host = 0; host < hosts; ++host) seeds += server.url("/0", host) + "\n";
    write_file(scratch / "seeds.txt", seeds);
    return {"--seeds", scratch / "seeds.txt"};
  }
};

std::vector<HttpRequest> requests_to(const MockServer& server, int host) {
  std::vector<HttpRequest> requests = server.requests();
  std::erase_if(requests, [host](const HttpRequest& request) {
    return request.address != MockServer::address(host);
  });
  return requests;
}

TEST_F(Politeness, KeepsTheDefaultDelayOnAThousandSlowHostsWithEightWorkers) {
  const MockServer server(numbered_site(3, 200ms));
  const Finished finished = run(command("crawl", seeds_on(server, 1000) + Words{"--workers", "8"}));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(server.request_count(), 4000U);
  expect_delay_kept(server.requests(), 1s);
}

TEST_F(Politeness, UsesButNeverPassesTheConnectionLimitWithEightWorkers) {
  const MockServer server(numbered_site(200, 30ms));
  run(command("crawl", {server.url("/0"), "--workers", "8", "--politeness.delay", "0",
                        "--politeness.host-connections", "3"}));
  const std::vector<HttpRequest> requests = server.requests();
  std::ptrdiff_t most = 0;
  for (const HttpRequest& request : requests) {
    most = std::max(most, std::count_if(requests.begin(), requests.end(), [&](const auto& other) {
                      return other.started <= request.started && request.started < other.ended;
                    }));
  }
  EXPECT_EQ(most, 3);
  expect_whole_site(server, 200);
}

TEST_F(Politeness, ASlowHostHoldsUpNoOther_C32) {
  std::vector<std::string> links(10'000);
  for (std::size_t i = 0; i < links.size(); ++i) links[i] = std::to_string(i);
  const MockServer server([&links, small = numbered_site(10)](const HttpRequest& request) {
    return request.address == "127.0.0.1" ? page_linking(links) : small(request);
  });
  write_file(scratch / "crawl.ini", "[politeness]\ndelay = 600ms\n[host 127.0.0.1]\ndelay = 5s\n");
  Process crawl(command(
      "crawl", seeds_on(server, 21) + Words{"--workers", "4", "--config", scratch / "crawl.ini"}));
  ASSERT_TRUE(eventually([&] { return requests_to(server, 0).size() == 3; }));
  ASSERT_TRUE(eventually(
      [&] { return server.request_count() - requests_to(server, 0).size() == 20 * 11; }));
  expect_delay_kept(requests_to(server, 0), 5s);
  expect_delay_kept(server.requests(), 600ms);
}

TEST_F(Politeness, FetchesNothingUntilRobotsTxtAnswers_C33) {
  const MockServer server([site = numbered_site(3)](const HttpRequest& request) -> HttpResponse {
    const char host = request.address.back();
    if (request.target != "/robots.txt" || host == '4') return site(request);
    if (request.visit > 2) return plain_text("User-agent: *\nDisallow: /2");
    if (host == '1') return {.delay = 1h};
    return {.status = host == '2' ? 503 : 429};
  });
  crawl(seeds_on(server, 4) + Words{"--fetch.timeout", "2s"});
  const auto targets_on = [&server](int host) {
    std::vector<std::string> targets;
    for (const HttpRequest& request : requests_to(server, host)) targets.push_back(request.target);
    return targets;
  };
  for (const int host : {0, 1, 2}) {
    EXPECT_THAT(targets_on(host),
                ElementsAre("/robots.txt", "/robots.txt", "/robots.txt", "/0", "/1"));
  }
  EXPECT_THAT(targets_on(3), ElementsAre("/robots.txt", "/0", "/1", "/2"));
}

TEST_F(Politeness, ObeysRobotsTxtAfterAByteOrderMark_C34) {
  const MockServer server(
      site_of({{"/robots.txt", plain_text("\xEF\xBB\xBFUser-agent: *\r\nDisallow: /\r\n")}}));
  run(fast_crawl({server.url()}));
  EXPECT_THAT(server.targets(), ElementsAre());
  EXPECT_EQ(record_of(server.url()).outcome, "skipped");
}

TEST_F(Politeness, FollowsRobotsTxtThroughRedirects) {
  const MockServer server(site_of({{"/robots.txt", redirect_to("/moved")},
                                   {"/moved", redirect_to("/rules")},
                                   {"/rules", plain_text("User-agent: bloomfront\nDisallow: /b")},
                                   {"/", page_linking({"/a", "/b"})}}));
  crawl({server.url()});
  EXPECT_THAT(server.targets(), ElementsAre("/moved", "/rules", "/", "/a"));
  EXPECT_THAT(record_of(server.url("/b")).reason, ::testing::HasSubstr("line 2: Disallow: /b"));
}

TEST_F(Politeness, SharesOneDelayOverADomainWhenAsked) {
  const MockServer proxy([](const HttpRequest&) { return page_linking({}); });
  run(command("crawl",
              {"http://a.site.test/", "http://b.site.test/", "http://c.site.test/", "--fetch.proxy",
               proxy.url(""), "--politeness.group", "domain", "--politeness.delay", "100ms"}));
  EXPECT_EQ(proxy.request_count(), 6U);
  expect_delay_kept(proxy.requests(), 100ms);
}

TEST_F(Politeness, ObeysCrawlDelayOnEveryConnection) {
  const MockServer server([site = numbered_site(4)](const HttpRequest& request) {
    return request.target == "/robots.txt" ? plain_text("User-agent: *\nCrawl-delay: 0.3")
                                           : site(request);
  });
  crawl({server.url("/0"), "--politeness.host-connections", "8"});
  expect_whole_site(server, 4);
  expect_delay_kept(server.requests(), 300ms);
}

std::string http_date_in(std::chrono::seconds wait) {
  const std::time_t time = std::time(nullptr) + wait.count();
  std::tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&time, &parts));
  return text.data();
}

TEST_F(Politeness, AWholeHostWaitsAsRetryAfterAsks_C35) {
  const MockServer server([site = numbered_site(5)](const HttpRequest& request) -> HttpResponse {
    const int host = request.address.back() - '1';
    if (request.target != "/1" || host == 4 || request.visit > (host == 3 ? 2 : 1)) {
      return site(request);
    }
    if (host == 3) return {.status = 429};
    const std::array<std::string, 3> waits{"2", http_date_in(3s), "99999999999999999999"};
    return {.status = 429, .headers = {"Retry-After: " + waits.at(host)}};
  });
  const Finished finished = crawl(seeds_on(server, 5) + Words{"--politeness.max-back-off", "4s"});
  EXPECT_EQ(json_count(finished.out, "fetched"), 25U);

  // Requests 0 to 2 are robots.txt, "/0" and the first refusal.
  const auto wait_after = [&server](int host, std::size_t request) {
    const std::vector<HttpRequest> requests = requests_to(server, host);
    return (requests.at(request + 1).started - requests.at(request).ended) / 1ms;
  };
  EXPECT_GE(wait_after(0, 2), 2000);
  EXPECT_GE(wait_after(1, 2), 1900);
  EXPECT_GE(wait_after(2, 2), 4000);
  EXPECT_GE(wait_after(3, 2), 1000);
  EXPECT_GE(wait_after(3, 3), 2000);
  EXPECT_LT(requests_to(server, 4).back().started, requests_to(server, 2).at(3).started);
  for (int host = 0; host < 5; ++host) EXPECT_EQ(record_of(server.url("/1", host)).status, 200);
}

}  // namespace
}  // namespace bloomfront::testing
