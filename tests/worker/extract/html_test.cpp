#include <gtest/gtest.h>

#include "tests/worker/extract/extraction.h"

namespace bloomfront::testing {
namespace {

TEST(HtmlLinks, ComeFromEachLinkingElementOnceAndInOrder) {
  EXPECT_EQ(html_links("<A HREF=a><area href='/b'><iframe src=\"c#1\"></iframe><frame src=../d>"
                       "<a href=\"a#again\"><a href=./a><a href=#top><a href><a href=mailto:x@y>"
                       "<img src=no><link href=no><a name=no><a\nhref = ' https://b.test '>"),
            (Urls{"/x/a", "/b", "/x/c", "/d", "https://b.test/"}));
}

TEST(HtmlLinks, FirstBaseAppliesToTheWholePage_C26) {
  EXPECT_EQ(html_links("<base href=\"http://example.org/lib/\"><a href=z>"), Urls{"/lib/z"});
  EXPECT_EQ(html_links("<a href=z><base target=_top><base href=/lib/><base href=/no/><a href=#f>"),
            (Urls{"/lib/z", "/lib/"}));
  EXPECT_EQ(html_links("<base href='http://['><a href=z>"), Urls{"/x/z"});
  EXPECT_EQ(html_links("<base href=ftp://f/><a href=z><a href=http://b.test>"),
            Urls{"http://b.test/"});
}

TEST(HtmlLinks, NoneComeFromCommentsRawTextOrAttributeValues) {
  for (const std::string hiding :
       {"<!-- <a href=no> -->", "<!-- <a href=no> --!>", "<!-->", "<!--->", "<? <a href=no>",
        "<script>'<a href=no>'</script >", "<script><!--<script></script><a href=no></script>",
        "<style><a href=no></STYLE>", "<textarea></textareas><a href=no></textarea>",
        "<title><a href=no></title>", "<iframe><a href=no></iframe>", "<div title='<a href=no>'>",
        "<div title = \"><a href=no>\">", "<div <a href=no>", "</p title='><a href=no>'>",
        "<svg><![CDATA[><a href=no>]]><title/><style/></svg>", "1 < 2"}) {
    EXPECT_EQ(html_links(hiding + "<a/href=yes>"), Urls{"/x/yes"}) << hiding;
  }
  EXPECT_EQ(html_links("<plaintext></plaintext><a href=no>"), Urls{});
  EXPECT_EQ(html_links("<a href=\"cut\" title=\">"), Urls{});
}

TEST(HtmlLinks, XhtmlHasEmptyScriptsAndCdata) {
  const std::string page =
      "<html><script src='s'/><![CDATA[><a href='no'>]]><a href='yes'/></html>";
  EXPECT_EQ(extraction(page, "application/xhtml+xml").links, Urls{"/x/yes"});
  EXPECT_EQ(extraction(page, "text/xml").links, Urls{"/x/yes"});
  EXPECT_EQ(extraction(page, "text/html").links, Urls{});
}

TEST(HtmlLinks, CharacterReferencesDecodeAsInAttributes) {
  EXPECT_EQ(html_links("<a href='/?a&amp;b&copy=2&#38;c&#x26d&notit;&amp'>"),
            Urls{"/?a&b&copy=2&c%C9%AD&notit;&"});
  EXPECT_EQ(html_links("<a href=\"http&colon;//b.test/&eacute;&#128;&#99999999999;&#35;f\">"),
            Urls{"http://b.test/%C3%A9%E2%82%AC%EF%BF%BD"});
}

TEST(HtmlLinks, MetaRefreshIsALink) {
  const auto target = [](const std::string& content) {
    return html_links("<meta content=\"" + content + "\" http-equiv=Refresh>");
  };
  for (const char* content : {"0;url=n", " 5.5 , URL = 'n' rest", "0 n", "0; url=&quot;n&quot;"}) {
    EXPECT_EQ(target(content), Urls{"/x/n"}) << content;
  }
  for (const char* content : {"30", "0;", "url=n", "5x;url=n"})
    EXPECT_EQ(target(content), Urls{}) << content;
}

TEST(HtmlLinks, MetaRobotsIsObeyedWhenItSpeaksToUs) {
  const auto content = [](const std::string& meta, bool obey = true) {
    const Extraction found = extraction("<a href=a><meta " + meta + ">", "text/html",
                                        {.obey_nofollow = obey, .user_agent = "bloomfront/1"});
    EXPECT_EQ(found.links.empty(), found.content == ContentKind::kNofollow);
    return found.content;
  };
  EXPECT_EQ(content("name=ROBOTS content='noindex,NoFollow'"), ContentKind::kNofollow);
  EXPECT_EQ(content("name=bloomfront content=none"), ContentKind::kNofollow);
  EXPECT_EQ(content("name=otherbot content=none"), ContentKind::kHtml);
  EXPECT_EQ(content("name=robots content='noindex, max-image-preview:none'"), ContentKind::kHtml);
  EXPECT_EQ(content("name=robots content=none", false), ContentKind::kHtml);
}

TEST(RobotsTag, MayAddressOneCrawler) {
  for (const char* value :
       {"nofollow", "noindex nofollow", "BloomFront: none", "max-snippet: 9, nofollow",
        "unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, nofollow"}) {
    EXPECT_TRUE(robots_tag_forbids_links(value, "bloomfront/1")) << value;
  }
  for (const char* value :
       {"", "noindex", "otherbot: noindex, nofollow", "max-image-preview: none"}) {
    EXPECT_FALSE(robots_tag_forbids_links(value, "bloomfront/1")) << value;
  }
}

TEST(Charsets, PathsAreUtf8AndQueriesFollowThePage_C27) {
  const std::string latin = "<a href='/\xF1?q=\xF1'>";
  EXPECT_EQ(extraction(latin, "text/html; charset=\"ISO-8859-1\"").links, Urls{"/%C3%B1?q=%F1"});
  EXPECT_EQ(html_links("<meta http-equiv=content-type content='text/html;charset=latin1'>" + latin),
            Urls{"/%C3%B1?q=%F1"});
  EXPECT_EQ(html_links("<?xml version='1.0' encoding='latin1'?>" + latin), Urls{"/%C3%B1?q=%F1"});
  EXPECT_EQ(html_links("<meta charset=utf-8><a href='/ñ?q=ñ'>"), Urls{"/%C3%B1?q=%C3%B1"});
}

TEST(Charsets, MarkBeatsHeaderAndHeaderBeatsMeta) {
  const std::string page = "<meta charset=koi8-r><a href=/é>";
  EXPECT_EQ(extraction("\xEF\xBB\xBF" + page, "text/html;charset=latin1").links, Urls{"/%C3%A9"});
  EXPECT_EQ(extraction(page, "text/html;charset=latin1").links, Urls{"/%C3%83%C2%A9"});
  EXPECT_EQ(extraction(page, "text/html;charset=nonsense").links, Urls{"/%D1%86%E2%95%98"});
}

TEST(Charsets, LabelsMeanWhatBrowsersTakeThemFor) {
  const auto link = [](const std::string& label, const std::string& text) {
    return html_links("<meta charset=" + label + "><a href=\"/" + text + "\">").at(0);
  };
  EXPECT_EQ(link("us-ascii", "\x80?&#x65E5;&euro;#f"), "/%E2%82%AC?%26%2326085%3B%80");
  EXPECT_EQ(link("Shift_JIS", "\x95\x5C?\x95\x5C"), "/%E8%A1%A8?%95\\");
  EXPECT_EQ(link("gb2312", "\x81\x40?\x81\x40"), "/%E4%B8%82?%81@");
  EXPECT_EQ(link("euc-kr", "\x81\x41"), "/%EA%B0%82");
  EXPECT_EQ(link("iso-2022-jp", "\x1B$B$\"\x1B(B"), "/%E3%81%82");
  for (const char* unusable : {"utf-16", "utf-7", "../x"})
    EXPECT_EQ(link(unusable, "é"), "/%C3%A9");
}

TEST(Charsets, Utf16IsConvertedBeforeItIsSearched) {
  const std::u16string_view page = u"\uFEFF<a href='/ñ?ñ'>";
  EXPECT_EQ(html_links({reinterpret_cast<const char*>(page.data()), page.size() * 2}),
            Urls{"/%C3%B1?%C3%B1"});
}

TEST(ContentTypes, DecideWhatIsSearched) {
  EXPECT_TRUE(may_hold_links("Text/HTML ; charset=x", {}));
  EXPECT_FALSE(may_hold_links("image/png", {}));
  EXPECT_TRUE(may_hold_links("application/gzip", {.sitemap = true}));
  EXPECT_EQ(extraction("<a href=a>", "text/plain").content, ContentKind::kOther);
  EXPECT_EQ(extraction(" <!DOCTYPE html><a href=a>", "").links, Urls{"/x/a"});
  EXPECT_EQ(extraction("GIF89a<a href=a>", "").content, ContentKind::kOther);
  EXPECT_EQ(extraction("<!doctype html><a href=a>", "text/plain", {.seed = true}).links,
            Urls{"/x/a"});
}

std::string numbered_anchors(int count, const std::string& suffix = "") {
  std::string page;
  for (int i = 0; i < count; ++i) page += "<a href=\"" + std::to_string(i) + suffix + "\">";
  return page;
}

TEST(HtmlLimits, AHundredThousandLinksAllCome) {
  const Extraction found = extraction(numbered_anchors(100'000), "text/html");
  EXPECT_EQ(found.links.size(), 100'000U);
  EXPECT_FALSE(found.cut);
}

TEST(HtmlLimits, TooManyLinksAreCutAndReported) {
  const Extraction found = extraction(numbered_anchors(kMaxLinks + 5), "text/html");
  EXPECT_EQ(found.links.size(), kMaxLinks);
  EXPECT_TRUE(found.cut);
  EXPECT_NE(found.problem, "");
}

TEST(HtmlLimits, AHugeBaseBoundsBothOutputAndWork) {
  const std::string base = "<base href=/" + std::string(1 << 20, 'b') + "/>";
  const Extraction distinct = extraction(base + numbered_anchors(100'000), "text/html");
  EXPECT_EQ(distinct.links.size(), (kMaxLinkBytes >> 20) - 1);
  EXPECT_TRUE(distinct.cut);
  const Extraction repeats = extraction(base + numbered_anchors(100'000, "/../same"), "text/html");
  EXPECT_EQ(repeats.links.size(), 1U);
  EXPECT_TRUE(repeats.cut);
}

}  // namespace
}  // namespace bloomfront::testing
