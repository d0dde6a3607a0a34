#include <atomic>
#include <fstream>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Steering : public CrawlFixture {
 protected:
  [[nodiscard]] Finished tell(const std::string& verb, const Words& more = {},
                              const std::string& input = "") const {
    return run(Words{bloomfront_program(), verb, "--dir", directory} + more, {.input = input});
  }
  void wait_until_listening() const {
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(directory / "frontier.sock"); }));
  }
};

TEST_F(Steering, AddCheckPauseDelayResumeAndStop) {
  const MockServer server(
      site_of({{"/robots.txt", plain_text("User-agent: *\nDisallow: /private")}}));
  Process frontier(
      command("crawl", {"--keep-running", "--politeness.delay", "1h", "--scope.exclude", "zip$"}));
  wait_until_listening();
  ASSERT_EQ(tell("pause").status, 0);
  const Finished added = tell(
      "add", {},
      server.url("/a") + "\nnot a url\n" + server.url("/a#again") + '\n' + server.url("/b.zip"));
  EXPECT_EQ(added.out, "1 queued, 1 seen before, 1 not URLs, 1 in scope.exclude\n");
  EXPECT_THAT(added.err, HasSubstr("-:2: \"not a url\""));
  EXPECT_THAT(tell("status").out, HasSubstr("paused"));
  EXPECT_EQ(server.request_count(), 0U);

  ASSERT_EQ(tell("resume").status, 0);
  ASSERT_TRUE(eventually([&] { return server.count("/robots.txt") == 1; }));
  EXPECT_THAT(tell("delay", {"typo.test", "10ms"}).err, HasSubstr("No URL of typo.test"));
  EXPECT_THAT(tell("pause", {"."}).err, HasSubstr("write --dir ."));
  const Finished delayed = tell("delay", {"127.0.0.1", "10ms"});
  ASSERT_EQ(delayed.status, 0);
  EXPECT_EQ(delayed.err, "");
  ASSERT_TRUE(eventually([&] { return server.count("/a") == 1; }));
  const Words urls{server.url("/%61"), server.url("/private/x"), server.url("/c.zip")};
  const std::string verdicts = tell("check", urls).out;
  EXPECT_THAT(verdicts, HasSubstr("/%61: probably seen\n  key: " + server.url("/a")));
  EXPECT_THAT(verdicts, HasSubstr("/private/x: definitely not seen"));
  EXPECT_THAT(verdicts, HasSubstr("robots.txt line 2: Disallow: /private"));
  EXPECT_THAT(verdicts, HasSubstr("in scope.exclude: zip$"));

  ASSERT_EQ(tell("stop").status, 0);
  const Finished finished = frontier.wait();
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(json_text(finished.out, "end_reason"), "stopped");
  EXPECT_EQ(tell("check", urls).out, verdicts);
  EXPECT_EQ(status_count("fetched"), 1U);
  expect_one_line(tell("pause"), 1, "no frontier is running");
}

TEST_F(Steering, TenMillionUrlsWaitOnDiskAndSurviveAKill_C16) {
  constexpr int kUrls = kSanitized ? 200'000 : 10'000'000;
  {
    std::ofstream list(scratch / "urls");
    for (int i = 0; i < kUrls; ++i)
      list << "http://h" << i % 997 << ".test/a/fairly/long/path/" << i << '\n';
  }
  {
    const Process frontier(command("frontier", {"--keep-running"}));
    wait_until_listening();
    ASSERT_EQ(tell("add", {scratch / "urls"}).status, 0);
    // A fold holds two copies of the filter. The list itself is 450 MB.
    if (!kSanitized) {
      EXPECT_LT(frontier.peak_bytes(), 2 * status_count("filter_bytes") + 150'000'000);
    }
  }
  EXPECT_EQ(status_count("queued"), kUrls);
}

TEST_F(Steering, TheMemoryCapStopsACrawlThatResumesOnceItIsRaised_C5) {
  const MockServer server(numbered_site(3000));
  const Words small{server.url("/0"), "--filter.capacity", "100", "--politeness.host-connections",
                    "8"};
  const Finished capped = run(fast_crawl(small + Words{"--filter.max-memory", "10kB"}));
  EXPECT_EQ(capped.status, 1);
  EXPECT_THAT(capped.err, HasSubstr("filter.max-memory"));
  EXPECT_GT(status_count("fetched"), 100U);
  crawl(small);
  expect_whole_site(server, 3000);
}

TEST_F(Steering, AResumeWithFewerFlagsNamesThemAndDropsNeitherProxyNorLinks) {
  const MockServer site(numbered_site(5));
  const MockServer proxy([](const HttpRequest&) { return not_found(); });
  const std::string secret = proxy.url("").insert(7, "me:hunter2@");
  crawl({site.url("/0"), "--output.links", "--fetch.proxy", secret, "--fetch.retries", "7"});

  const Finished exposed = run(fast_crawl({site.url("/1"), "--output.links"}));
  expect_one_line(exposed, 2, "`--fetch.proxy none`");
  EXPECT_THAT(exposed.err, ::testing::Not(HasSubstr("hunter2")));
  expect_one_line(run(fast_crawl({site.url("/1"), "--fetch.proxy", "none"})), 2,
                  "`--output.links false`");
  EXPECT_EQ(site.request_count(), 0U);

  EXPECT_THAT(crawl({site.url("/1"), "--fetch.proxy", "none", "--output.links", "false"}).err,
              HasSubstr("this one has not: fetch.retries = 7\n"));
  crawl({site.url("/1")});
}

TEST_F(Steering, TheSummarySaysWhenNothingWillBeKeptFresh) {
  const MockServer site(site_of({{"/0", page_linking({})}}));
  EXPECT_THAT(crawl({site.url("/0"), "--expiry.rule", "1h /nwes"}).err,
              HasSubstr("No URL is scheduled"));
  EXPECT_THAT(crawl({site.url("/77"), "--expiry.rule", "1h /77$"}).err,
              HasSubstr("gone, such as " + site.url("/77")));
}

TEST_F(Steering, CredentialsNeedKeysOnAnyTcpPort) {
  const Words listen{"--listen", "tcp://127.0.0.1:" + std::to_string(free_port()),
                     "--keep-running"};
  expect_one_line(run(command("frontier", listen + Words{"http://me:pw@a.test/"})), 2,
                  "server.key");
  const Process frontier(command("frontier", listen));
  wait_until_listening();
  expect_one_line(tell("add", {"http://me:pw@a.test/"}), 1, "server.key");
}

TEST_F(Steering, ANewsPageIsKeptFreshAndItsStoriesAreFetchedOnce) {
  std::atomic<int> edition = 1;
  const MockServer server([&](const HttpRequest& request) {
    if (request.target != "/news") return page_linking({"/news"});
    const std::string tag = '"' + std::to_string(edition) + '"';
    if (request.header("If-None-Match") == tag) return HttpResponse{.status = 304};
    HttpResponse front = page_linking({"/story1", "/story" + std::to_string(edition)});
    front.headers.push_back("ETag: " + tag);
    return front;
  });
  const Words news{server.url("/news"), "--expiry.rule", "300ms /news$"};
  {
    const Process running(fast_crawl(news + Words{"--keep-running"}));
    ASSERT_TRUE(eventually([&] { return server.count("/news") >= 3; }));
    edition = 2;
    ASSERT_TRUE(eventually([&] { return fetched_urls().contains(server.url("/story2")); }));
  }
  edition = 3;
  ASSERT_TRUE(eventually([&] { return crawl(news).status == 0 && server.count("/story3") > 0; }));
  for (const char* story : {"/story1", "/story2", "/story3"}) EXPECT_EQ(server.count(story), 1);
  EXPECT_THAT(read_file(directory / "crawl.jsonl"), HasSubstr("\"status\":304"));
  EXPECT_THAT(tell("check", {server.url("/news")}).out, HasSubstr("next due: 2"));
}

}  // namespace
}  // namespace bloomfront::testing
