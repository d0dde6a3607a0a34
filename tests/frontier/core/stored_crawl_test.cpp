#include <gmock/gmock.h>

#include "tests/frontier/core/scenario.h"

namespace bloomfront::testing {
namespace {

using ::testing::HasSubstr;

// A small crawl with something in every table of a single frontier, killed in the middle.
class StoredCrawl : public ::testing::Test {
 protected:
  StoredCrawl() {
    s.settings.politeness.robots = true;
    s.settings.fetch.retries = 0;
    s.settings.expiry.rules = {{1h, "/news"}};
    s.settings.scope.exclude = {"\\.zip$"};
    s.settings.output.links = true;
  }

  static Urls stories() {
    Urls urls;
    for (int i = 0; i < 40; ++i) urls.push_back("http://a.test/story/" + std::to_string(i));
    return urls;
  }

  void make() {
    s.options.queue_limits.page_bytes = 600;
    s.start({"http://a.test/news", "http://me:pw@b.test/", "http://b.test/in-flight"});
    s.report("http://a.test/robots.txt", robots_file("User-agent: *\nDisallow: /private\n"));
    s.report("http://b.test/robots.txt", page({}, 404));
    s.report("http://b.test/", trouble(wire::Report::BROKEN));
    wire::Report news = page(stories());
    news.set_etag("\"v1\"");
    s.report("http://a.test/news", news);
    s.start({});  // This turns the write-ahead log into tables.
    s.report("http://a.test/story/0", page({"http://a.test/private", "http://a.test/all.zip"}));
    s.kill();
  }

  void expect_it_whole() {
    s.options.retry_failed = true;
    s.now.wall += 2h;
    s.start({"http://a.test/story/0"});
    EXPECT_EQ(s.status().fetched(), 2U);
    EXPECT_EQ(s.refused(Refusal::kExcluded), 1U);
    EXPECT_EQ(s.lease("http://b.test/in-flight").secret_headers(0),
              "Authorization: Basic bWU6cHc=");
    s.report("http://a.test/story/1", page({"http://a.test/new", "http://elsewhere.test/"}));
    EXPECT_EQ(s.lease("http://a.test/news").if_none_match(), "\"v1\"");

    Urls expected = stories();
    expected.erase(expected.begin(), expected.begin() + 2);
    expected.insert(expected.end(), {"http://a.test/news", "http://a.test/new", "http://b.test/",
                                     "http://b.test/in-flight"});
    EXPECT_THAT(s.drain(), ::testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(s.status().skipped(), 1U);
    EXPECT_EQ(s.records().size(), 3 + 1 + expected.size() + 1);
    EXPECT_THAT(read_file(s.path() / "links.tsv"), HasSubstr("story/0\thttp://a.test/all.zip\n"));
    EXPECT_TRUE(s.frontier().ended());
  }

  Scenario s;
};

// To add a fixture for a new format, set BLOOMFRONT_FIXTURE to its folder and run this.
TEST_F(StoredCrawl, OfThisVersionResumesWhole) {
  make();
  if (const char* folder = std::getenv("BLOOMFRONT_FIXTURE")) {
    std::filesystem::copy(s.path(), folder, std::filesystem::copy_options::recursive);
  }
  expect_it_whole();
}

TEST_F(StoredCrawl, OfFormat1ResumesWhole) {
  std::filesystem::copy(source_path("tests/fixtures/crawl-1"), s.path(),
                        std::filesystem::copy_options::recursive);
  expect_it_whole();
}

}  // namespace
}  // namespace bloomfront::testing
