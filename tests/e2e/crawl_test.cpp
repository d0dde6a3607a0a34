// Whole crawls: a real manual, which URLs count as one, where a crawl ends, and how it exits.
#include "tests/e2e/crawl_fixture.h"
#include "tests/support/nginx.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class Manual : public CrawlFixture, public ::testing::WithParamInterface<Words> {};

TEST_P(Manual, IsCrawledWholeAndEachPageOnce) {
  const std::filesystem::path root = "/usr/share/doc/postgresql-doc-15/html";
  ASSERT_TRUE(exists(root / "index.html")) << "scripts/test installs postgresql-doc-15";
  Nginx nginx(root);
  const Finished finished =
      run(command("crawl", GetParam() + Words{nginx.url("/index.html"), "--politeness.delay", "0",
                                              "--politeness.host-connections", "32"}));
  ASSERT_EQ(finished.status, 0) << finished.err;

  std::set<std::string> requested;
  for (const Nginx::Access& access : nginx.stop()) {
    EXPECT_TRUE(requested.insert(access.target).second) << access.target;
  }
  for (const auto& file : std::filesystem::directory_iterator(root)) {
    if (file.path().extension() != ".html") continue;
    EXPECT_TRUE(requested.contains("/" + file.path().filename().string())) << file;
  }
  EXPECT_EQ(json_count(finished.out, "fetched"), requested.size() - requested.count("/robots.txt"));
  expect_every_fetch_archived();
}

INSTANTIATE_TEST_SUITE_P(PostgreSql, Manual,
                         ::testing::Values(Words{"--workers", "1"}, Words{"--workers", "8"},
                                           Words{"--workers", "2", "--filter.capacity", "100"}));

using Crawl = CrawlFixture;

TEST_F(Crawl, GivesSeedsAndLinksOneNormalForm_C7) {
  const MockServer server([](const HttpRequest& request) {
    return page_linking({"/", "/#top", "HTTP://" + request.header("Host"), "/a/../"});
  });
  crawl({server.url("")});
  EXPECT_THAT(server.targets(), ElementsAre("/"));
}

TEST_F(Crawl, SortsAQueryOnlyWhenAskedAndOnlyInTheKey_C8) {
  const auto site = site_of({{"/", page_linking({"/s?b=2&amp;a=1", "/s?a=1&amp;b=2"})}});
  const MockServer plain(site);
  crawl({plain.url()});
  EXPECT_THAT(plain.targets(), ElementsAre("/", "/s?b=2&a=1", "/s?a=1&b=2"));

  directory = scratch / "sorted";
  const MockServer sorted(site);
  crawl({sorted.url(), "--url.sort-query", "true"});
  EXPECT_THAT(sorted.targets(), ElementsAre("/", "/s?b=2&a=1"));
  EXPECT_EQ(record_of(sorted.url("/s?b=2&a=1")).parent, sorted.url());
  expect_every_fetch_archived();
}

TEST_F(Crawl, ResolvesLinksByBaseAndCharset_C26_C27) {
  const MockServer server(site_of(
      {{"/", page_linking({"/x/y", "/latin", "/utf8"})},
       {"/x/y", {.body = "<base href='/lib/'><a href=z>"}},
       {"/latin", {.type = "text/html; charset=iso-8859-1", .body = "<a href='/\xF1?q=\xF1'>"}},
       {"/utf8", {.body = "<meta charset=utf-8><a href='/ñ?q=ñ'>"}}}));
  crawl({server.url()});
  EXPECT_THAT(server.targets(), UnorderedElementsAre("/", "/x/y", "/latin", "/utf8", "/lib/z",
                                                     "/%C3%B1?q=%F1", "/%C3%B1?q=%C3%B1"));
}

TEST_F(Crawl, DoesNotLetTimingDecideDepth_C17) {
  const MockServer server(site_of({{"/", page_linking({"/a", "/s"})},
                                   {"/a", page_linking({"/b"})},
                                   {"/b", page_linking({"/x"})},
                                   {"/s", page_linking({"/x"}, 500ms)},
                                   {"/x", page_linking({"/y"})},
                                   {"/y", page_linking({"/z"})}}));
  crawl({server.url(), "--scope.max-depth", "3", "--politeness.host-connections", "4"});
  EXPECT_THAT(server.targets(), UnorderedElementsAre("/", "/a", "/s", "/b", "/x", "/y"));
  EXPECT_EQ(record_of(server.url("/y")).depth, 3);
}

TEST_F(Crawl, WaitsForASlowLastFetchAndThenEveryProcessExits_C18) {
  const MockServer server(site_of({{"/", page_linking({"/late"}, 5s)}}));
  Process worker({worker_program(), "--dir", directory});
  EXPECT_EQ(run(command("frontier", {server.url()})).status, 0);
  EXPECT_EQ(worker.wait().status, 0);
  EXPECT_THAT(server.targets(), ElementsAre("/", "/late"));
}

TEST_F(Crawl, TakesAPageOfAHundredThousandLinks_C15) {
  std::vector<std::string> links(100'000);
  for (std::size_t i = 0; i < links.size(); ++i) links[i] = "/page/" + std::to_string(i);
  const MockServer server(site_of({{"/", page_linking(links)}}));
  const Finished finished = crawl({server.url(), "--scope.max-pages", "3"});
  EXPECT_EQ(json_count(finished.out, "admitted"), 100'001U);
  EXPECT_EQ(json_count(finished.out, "queued"), 99'998U);
}

TEST_F(Crawl, LetsTheCommandLinesPageLimitWinAndGoesOnWhenItIsRaised_C38) {
  const MockServer server(numbered_site(200));
  write_file(scratch / "crawl.ini", "[scope]\nmax-pages = 100\n");
  const Words with_file{server.url("/0"), "--config", scratch / "crawl.ini"};
  crawl(with_file + Words{"--scope.max-pages", "1"});
  EXPECT_THAT(server.targets(), ElementsAre("/0"));
  crawl(with_file);
  EXPECT_EQ(server.targets().size(), 100U);
}

TEST_F(Crawl, EndsInAPathThatRepeatsOrGrowsAndInACalendar_C30) {
  const MockServer server([](const HttpRequest& request) {
    if (request.target == "/") return page_linking({"more/", "/long?", "/year/2000"});
    if (request.target.starts_with("/more")) return page_linking({"more/"});
    if (request.target.starts_with("/long")) {
      return page_linking({request.target + std::string(1000, 'x')});
    }
    if (!request.target.starts_with("/year")) return not_found();
    return page_linking({std::to_string(std::stoi(request.target.substr(6)) + 1)});
  });
  const Finished finished = crawl({server.url(), "--scope.max-pages-per-host", "100"});
  const std::vector<std::string> targets = server.targets();
  ASSERT_EQ(targets.size(), 100U);
  for (std::size_t i = 50; i < 100; ++i) EXPECT_THAT(targets[i], HasSubstr("/year/"));
  EXPECT_THAT(finished.err, HasSubstr("Reached scope.max-pages-per-host"));
  EXPECT_EQ(json_count(finished.out, "refused/past scope.max-repeated-segments"), 1U);
  EXPECT_EQ(json_count(finished.out, "refused/past scope.max-url-length"), 1U);
}

TEST_F(Crawl, SaysWhyItEndedAfterOnePage) {
  const MockServer server(site_of({{"/image", {.type = "image/png"}},
                                   {"/empty", page_linking({})},
                                   {"/away", page_linking({"http://127.0.0.2:1/"})}}));
  for (const auto& [page, why] : std::map<std::string, std::string>{
           {"image", "not HTML"}, {"empty", "no links"}, {"away", "scope.span"}}) {
    directory = scratch / page;
    EXPECT_THAT(crawl({server.url("/" + page)}).err, HasSubstr(why));
  }
}

TEST_F(Crawl, RefusesBadUsageInOneLine) {
  expect_one_line(run(command("crawl", {"http://"})), 2, "http://");
  expect_one_line(run(command("crawl", {"localhost:8000/a"})), 2, "write http://localhost:8000/a");
  expect_one_line(run(command("crawl", {source_path("README.md")})), 2, "give it as --seeds");
  expect_one_line(run(command("crawl")), 2, "holds no crawl");
  expect_one_line(run(command("crawl", {"ftp://127.0.0.1/"})), 2, "ftp://");
  expect_one_line(run(command("crawl", {"http://127.0.0.1:1/", "--wrokers", "2"})), 2, "--wrokers");
  expect_one_line(run(command("crawl", {"--seeds", scratch / "absent"})), 1, "absent");
}

TEST_F(Crawl, FailsWithTheCauseWhenNoSeedCanBeFetched) {
  const Finished finished = run(fast_crawl({"http://127.0.0.1:" + std::to_string(free_port())}));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("Connection refused"));
}

TEST_F(Crawl, RefusesADirectoryOrAPortThatIsInUse) {
  const MockServer server(numbered_site(1));
  const Words listen{server.url("/0"), "--listen", "127.0.0.1:" + std::to_string(free_port())};
  Process first(command("frontier", listen));
  ASSERT_TRUE(eventually([&] {
    return run({bloomfront_program(), "status", "--connect", listen[2]}).status == 0;
  }));
  expect_one_line(run(fast_crawl({server.url("/0")})), 1, "in use");
  directory = scratch / "other";
  expect_one_line(run(command("frontier", listen)), 1, "in use");
  EXPECT_TRUE(first.running());
}

TEST_F(Crawl, WorksInADirectoryWithALongPath) {
  directory = scratch / std::string(200, 'd') / "a crawl";
  const MockServer server(numbered_site(10));
  crawl({server.url("/0")});
  expect_whole_site(server, 10);
}

}  // namespace
}  // namespace bloomfront::testing
