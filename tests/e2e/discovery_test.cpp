// Where a crawl finds URLs, and which of them it takes.
#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;

using Discovery = CrawlFixture;

TEST_F(Discovery, ReadsSitemapsAndFeedsFromRobotsTxtAndFromSeeds) {
  const MockServer server([](const HttpRequest& request) {
    const std::string root = "http://" + request.header("Host");
    const auto xml = [](const std::string& text) {
      return HttpResponse{.type = "application/xml", .body = text};
    };
    return site_of(
        {{"/robots.txt", plain_text("Sitemap: " + root + "/list.txt")},
         {"/list.txt", plain_text(root + "/from-text\r\n")},
         {"/index.xml",
          xml("<sitemapindex><sitemap><loc>" + root + "/map.gz</loc></sitemap></sitemapindex>")},
         {"/map.gz",
          {.type = "application/gzip",
           .body = gzip_of("<urlset><url><loc>" + root + "/from-gzip</loc></url></urlset>")}},
         {"/from-gzip", page_linking({"/rss", "/atom"})},
         {"/rss", xml("<rss><channel><item><link>/from-rss</link></item></channel></rss>")},
         {"/atom", xml("<feed><entry><link href='/from-atom'/></entry></feed>")}})(request);
  });
  crawl({server.url("/index.xml")});
  EXPECT_THAT(server.targets(),
              UnorderedElementsAre("/list.txt", "/from-text", "/index.xml", "/map.gz", "/from-gzip",
                                   "/rss", "/atom", "/from-rss", "/from-atom"));
}

TEST_F(Discovery, ObeysNofollowUnlessRobotsAreOff) {
  const auto site =
      site_of({{"/", page_linking({"/meta", "/header"})},
               {"/meta", {.body = "<meta name=robots content='noindex, nofollow'><a href=/a>"}},
               {"/header", {.headers = {"X-Robots-Tag: nofollow"}, .body = "<a href=/b>"}}});
  const MockServer obeyed(site);
  crawl({obeyed.url()});
  EXPECT_THAT(obeyed.targets(), ElementsAre("/", "/meta", "/header"));

  directory = scratch / "off";
  const MockServer ignored(site);
  crawl({ignored.url(), "--politeness.robots", "false"});
  EXPECT_THAT(ignored.targets(), ElementsAre("/", "/meta", "/header", "/a", "/b"));
  EXPECT_EQ(ignored.count("/robots.txt"), 0);
}

TEST_F(Discovery, EachSpanTakesInMore) {
  const Words urls{"http://docs.site.test/v2/",  "http://docs.site.test/v2/a",
                   "http://docs.site.test/v1/",  "http://www.docs.site.test/",
                   "http://blog.site.test/post", "http://other.test/"};
  // A proxy lets one mock answer for every name.
  const MockServer proxy([&urls](const HttpRequest&) { return page_linking(urls); });
  for (const auto& [span, count] :
       {std::pair{"prefix", 2}, {"host", 4}, {"domain", 5}, {"any", 6}}) {
    directory = scratch / span;
    crawl({urls[0], "--scope.span", span, "--fetch.proxy", proxy.url("")});
    EXPECT_THAT(fetched_urls(), UnorderedElementsAreArray(urls.begin(), urls.begin() + count));
  }
}

TEST_F(Discovery, AppliesPatternsAndDropsParametersFromTheKey) {
  const MockServer server(site_of(
      {{"/", page_linking({"/doc/a?utm_x=1", "/doc/a?utm_y=2", "/doc/b.pdf", "/blog/c"})}}));
  const Finished finished = crawl({server.url(), "--scope.include", "/doc/", "--scope.exclude",
                                   "\\.pdf$", "--url.drop-param", "utm_*"});
  EXPECT_THAT(server.targets(), ElementsAre("/", "/doc/a?utm_x=1"));
  EXPECT_EQ(json_count(finished.out, "refused/not in scope.include"), 1U);
  EXPECT_EQ(json_count(finished.out, "refused/in scope.exclude"), 1U);
}

TEST_F(Discovery, FetchesASeedWithPriorityBeforeTheBacklog) {
  const MockServer server(site_of({{"/", page_linking({"/a", "/b"})}}));
  crawl({server.url(), "--scope.max-pages", "1"});
  crawl({server.url("/urgent"), "--priority", "5"});
  EXPECT_THAT(server.targets(), ElementsAre("/", "/urgent", "/a", "/b"));
}

TEST_F(Discovery, ListsEveryPageThatHoldsABrokenLink) {
  const MockServer server(site_of({{"/", page_linking({"/a", "/b", "/gone"})},
                                   {"/a", page_linking({"/gone#top", "/b"})},
                                   {"/b", page_linking({"/"})}}));
  crawl({server.url(), "--output.links", "true"});
  EXPECT_EQ(record_of(server.url("/gone")).status, 404);
  EXPECT_EQ(run({"awk", "-F\t", "$2 ~ /gone$/ { print $1 }", directory / "links.tsv"}).out,
            server.url("/\n") + server.url("/a\n"));
}

}  // namespace
}  // namespace bloomfront::testing
