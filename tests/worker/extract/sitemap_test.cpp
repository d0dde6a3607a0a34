#include <gtest/gtest.h>

#include "tests/support/crawl_output.h"
#include "tests/worker/extract/extraction.h"

namespace bloomfront::testing {
namespace {

Extraction sitemap(std::string_view body) {
  return extraction(body, "application/octet-stream", {.sitemap = true});
}

std::string entry(const std::string& location) { return "<url><loc>" + location + "</loc></url>"; }

TEST(Sitemap, ListsPagesButNotTheirImages) {
  const Extraction found = sitemap(
      "\xEF\xBB\xBF\n<?xml version='1.0'?><?xml-stylesheet href='s.xsl'?><urlset xmlns='x'>" +
      entry("\n http://example.org/a?b&amp;c \n") + entry("<![CDATA[/d?e&amp;f]]>") + entry("") +
      "<url><image:image><image:loc>/no</image:loc><loc>/no</loc></image:image></url>" +
      entry("/bare?g&h=1&i;&#38;") + "</urlset>");
  EXPECT_EQ(found.content, ContentKind::kSitemap);
  EXPECT_EQ(found.links, (Urls{"/a?b&c", "/d?e&amp;f", "/bare?g&h=1&i;&"}));
  EXPECT_EQ(found.problem, "");
}

TEST(Sitemap, IndexListsSitemaps_C31) {
  const Extraction found =
      sitemap("<s:sitemapindex><s:sitemap><s:loc>/1.xml</s:loc></s:sitemap></s:sitemapindex>");
  EXPECT_EQ(found.sitemaps, Urls{"/1.xml"});
  EXPECT_EQ(found.links, Urls{});
}

TEST(Sitemap, MayBeTextOrGzipOrInAnotherCharset) {
  const std::string text = "http://example.org/a\r\n\r\nrelative\r HTTP://example.org/é";
  for (const std::string& body :
       {text, gzip_of(text), gzip_of(text.substr(0, 9)) + gzip_of(text.substr(9)),
        gzip_of("<urlset>" + entry("/a") + entry("/é") + "</urlset>"),
        "<?xml version='1.0' encoding='windows-1252'?><urlset>" + entry("/a") + entry("/\xE9") +
            "</urlset>"}) {
    const Extraction found = sitemap(body);
    EXPECT_EQ(found.links, (Urls{"/a", "/%C3%A9"}));
    EXPECT_EQ(found.content, ContentKind::kSitemap);
  }
}

TEST(Sitemap, ContentDecidesForASeedButNotForALink) {
  const std::string xml = "<urlset>" + entry("/a") + "</urlset>";
  EXPECT_EQ(extraction(xml, "text/html", {.seed = true}).links, Urls{"/a"});
  EXPECT_EQ(extraction(gzip_of(xml), "application/gzip", {.seed = true}).links, Urls{"/a"});
  EXPECT_EQ(extraction("http://example.org/a", "text/plain", {.seed = true}).links, Urls{"/a"});
  EXPECT_EQ(extraction("See\nhttp://example.org/a", "text/plain", {.seed = true}).links, Urls{});
  EXPECT_EQ(extraction("http://example.org/a", "text/plain").links, Urls{});
}

TEST(Sitemap, InflatingPastFiftyMegabytesIsCutAndReported_C31) {
  const std::string padding(kMaxSitemapBytes - 40, '\n');
  for (const std::string& body :
       {"<urlset>" + entry("/a") + padding + entry("/late") + "</urlset>",
        "http://example.org/a" + padding + "http://example.org/cut-in-two\n"}) {
    const Extraction found = sitemap(gzip_of(body));
    EXPECT_EQ(found.links, Urls{"/a"});
    EXPECT_TRUE(found.cut);
    EXPECT_NE(found.problem.find("50 MiB"), std::string::npos);
  }
}

TEST(Sitemap, DamageKeepsWhatCameBeforeAndIsNamed) {
  const Extraction broken = sitemap("<urlset>" + entry("/a") + "\n<url><loc>/b</url>");
  EXPECT_EQ(broken.links, Urls{"/a"});
  EXPECT_EQ(broken.problem, "its XML was read only up to line 2: mismatched tag");
  EXPECT_NE(sitemap("Not found").problem.find("no sitemap"), std::string::npos);
  const std::string packed = gzip_of("http://example.org/a\nhttp://example.org/maybe-cut");
  const Extraction torn = sitemap(packed.substr(0, packed.size() - 10));
  EXPECT_EQ(torn.links, Urls{"/a"});
  EXPECT_NE(torn.problem.find("gzip"), std::string::npos);
  using namespace std::string_view_literals;
  const auto garbled = "\037\213\010\0\255\0\0\0a\0chx$hs4\037\213\010\0\255\0\0\0a\0chhs4>"sv;
  EXPECT_NE(sitemap(garbled).problem.find("gzip"), std::string::npos);
}

TEST(Sitemap, HostileXmlStaysSmall) {
  EXPECT_EQ(sitemap("<!DOCTYPE urlset [<!ENTITY a 'aaaa'><!ENTITY b SYSTEM 'b.txt'>]><urlset>" +
                    entry("/&a;&b;") + "</urlset>")
                .links,
            Urls{"/&a;&b;"});
  std::string laughs = "<!DOCTYPE urlset [<!ENTITY a '" + std::string(90, 'a') +
                       "'>]><urlset><!-- <![CDATA[ --><url><loc>";
  for (int i = 0; i < 1'000'000; ++i) laughs += "&a;";
  EXPECT_NE(sitemap(laughs).problem.find("amplification"), std::string::npos);
  std::string deep = "<urlset>" + entry("/a");
  for (int i = 0; i < 2'000'000; ++i) deep += "<a>";
  const Extraction found = sitemap(deep);
  EXPECT_EQ(found.links, Urls{"/a"});
  EXPECT_NE(found.problem.find("out of memory"), std::string::npos);
  EXPECT_EQ(sitemap("<urlset>" + entry("/next") + "</urlset>").links, Urls{"/next"});
}

TEST(Feed, RssGivesItsLinks) {
  const Extraction found = extraction(
      "<rss><channel><link>/</link><atom:link rel='self' href='/no'/><item><title>A&nbsp;B</title>"
      "<link>/post</link><enclosure url='/no'/></item></channel></rss>",
      "application/rss+xml");
  EXPECT_EQ(found.content, ContentKind::kFeed);
  EXPECT_EQ(found.links, (Urls{"/", "/post"}));
  EXPECT_EQ(extraction("<rdf:RDF><item><link>/old</link></item></rdf:RDF>", "text/xml").links,
            Urls{"/old"});
}

TEST(Feed, AtomLinksFollowXmlBase) {
  EXPECT_EQ(extraction("<feed xml:base='/blog/'><entry xml:base='2020/'><link href='a'/>"
                       "<link rel='edit' href='no'/></entry><link rel='next' href='b'/></feed>",
                       "application/atom+xml")
                .links,
            (Urls{"/blog/2020/a", "/blog/b"}));
}

TEST(Feed, OtherXmlIsNotSearched) {
  const Extraction found = extraction("<data><link>/no</link><a href='/no'/></data>", "text/xml");
  EXPECT_EQ(found.content, ContentKind::kOther);
  EXPECT_EQ(found.links, Urls{});
}

}  // namespace
}  // namespace bloomfront::testing
