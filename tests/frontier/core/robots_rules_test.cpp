#include "frontier/core/robots_rules.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

#include "filter/url/url.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;

RobotsRules robots_for_us(std::string_view body) { return {body, "bloomfront/0.1"}; }

bool robots_allow(const std::string& rules, std::string_view target) {
  return !robots_for_us("User-agent: *\n" + rules).forbidding_rule(target).has_value();
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned held = 0;
  int bits = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    held = held << 6 | kDigits.find(digit);
    bits += 6;
    if (bits >= 8) bytes += static_cast<char>(held >> (bits -= 8));
  }
  return bytes;
}

TEST(RobotsRules, PassesTheStandardCasesOfGooglesSpecificationTests) {
  const auto path = testing::public_data("robots/cases.jsonl");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  // These expect a URL not to be percent-normalised, against RFC 9309 section 2.2.2.
  const std::set<std::string> against_the_rfc = {"http://foo.bar/foo/bar/ツ",
                                                 "http://foo.bar/foo/bar/baz"};
  int cases = 0;
  int reversed = 0;
  std::istringstream lines(testing::read_file(path));
  for (std::string line; std::getline(lines, line);) {
    const auto row = nlohmann::json::parse(line);
    if (row["google_only"].get<bool>()) continue;
    std::string url = row["url"].get<std::string>();
    const bool reverse = row["group"] == "non-ascii-paths" && against_the_rfc.contains(url);
    if (!url.starts_with("http")) url.insert(0, "http://");
    std::string scratch;
    const RobotsRules rules(from_base64(row["robots_base64"].get<std::string>()),
                            row["agent"].get<std::string>());
    EXPECT_EQ(!rules.forbidding_rule(parse_url(url, scratch).value().target()),
              row["allowed"].get<bool>() != reverse)
        << line;
    ++cases;
    reversed += reverse ? 1 : 0;
  }
  EXPECT_EQ(cases, 124);
  EXPECT_EQ(reversed, 3);
}

TEST(RobotsRules, ByteOrderMarkDoesNotHideTheFirstGroup_C34) {
  const RobotsRules rules = robots_for_us("\xEF\xBB\xBFUser-agent: *\r\n\r\nDisallow: /\r\n");
  EXPECT_EQ(rules.forbidding_rule("/page"), "line 3: Disallow: /");
  EXPECT_EQ(rules.forbidding_rule("/robots.txt"), std::nullopt);
}

TEST(RobotsRules, OwnGroupReplacesTheGeneralOneInEitherOrder) {
  const std::string general = "User-agent: *\nDisallow: /a\nCrawl-delay: 9\n";
  const std::string own = "User-agent: BloomFront/2\nDisallow: /b\n";
  for (const std::string& body : {general + own, own + general}) {
    const RobotsRules rules = robots_for_us(body + "User-agent: bloomfront2\nDisallow: /\n");
    EXPECT_FALSE(rules.forbidding_rule("/a"));
    EXPECT_TRUE(rules.forbidding_rule("/b"));
    EXPECT_EQ(rules.crawl_delay(), std::nullopt);
  }
}

TEST(RobotsRules, CommonSlipsStillForbid) {
  for (const char* rule : {"  disallow :\t/a # why", "Disallow /a", "Dissallow: /a"}) {
    EXPECT_FALSE(robots_allow(rule, "/a")) << rule;
  }
  EXPECT_TRUE(robots_allow("Disallow * is not wanted here", "/a"));
}

TEST(RobotsRules, SpellingsOfAByteAreEqual) {
  EXPECT_FALSE(robots_allow("Disallow: /a b/é", "/a%20b/%c3%a9"));
  EXPECT_FALSE(robots_allow("Disallow: /%7eu", "/~u"));
  EXPECT_FALSE(robots_allow("Disallow: /*?q='", "/s?q=%27"));
  EXPECT_FALSE(robots_allow("Disallow: /a-%2A-%24", "/a-*-$"));
  EXPECT_FALSE(robots_allow("Disallow: /a$b", "/a$b"));
  EXPECT_TRUE(robots_allow("Disallow: /a-%2A", "/a-b"));
  EXPECT_TRUE(robots_allow("Disallow: /a%2Fb", "/a/b"));
}

TEST(RobotsRules, ReadsCrawlDelayAsPeopleWriteIt) {
  const auto delay = [](const std::string& value) {
    return robots_for_us("User-agent: *\nCrawl-delay: " + value).crawl_delay();
  };
  EXPECT_EQ(delay("2"), 2s);
  EXPECT_EQ(delay("0.5"), 500ms);
  EXPECT_EQ(delay("1,5"), 1500ms);
  EXPECT_EQ(delay("10 seconds"), 10s);
  EXPECT_EQ(delay("1e300"), 24h);
  for (const char* nonsense : {"", "-1", "nan", "soon"}) EXPECT_EQ(delay(nonsense), std::nullopt);
  EXPECT_EQ(delay("1\n\nUser-agent: other\nCrawl-delay: 60\n"), 1s);
}

TEST(RobotsRules, SitemapLinesBelongToNoGroupAndEndNone) {
  const RobotsRules rules = robots_for_us(
      "Sitemap: http://a.test/1.xml\nUser-agent: *\nsitemap: /2.xml\nUser-agent: x\nDisallow: /a");
  EXPECT_EQ(rules.sitemaps(), (std::vector<std::string>{"http://a.test/1.xml", "/2.xml"}));
  EXPECT_TRUE(rules.forbidding_rule("/a"));
}

TEST(RobotsRules, LineCutByTheSizeLimitIsLeftOut) {
  std::string body = "User-agent: *\nDisallow: /a\n#";
  body.resize(RobotsRules::kMaxBodyBytes - sizeof "Allow: /a", '#');
  EXPECT_TRUE(robots_for_us(body + "\nAllow: /a/public\n").forbidding_rule("/a/secret"));
}

TEST(RobotsRules, WildcardsAgreeWithFnmatch) {
  std::mt19937 random(2);
  const auto text = [&](std::string_view alphabet) {
    std::string result = "/";
    for (auto size = random() % 8; size > 0; --size) result += alphabet[random() % alphabet.size()];
    return result;
  };
  for (int i = 0; i < 30'000; ++i) {
    const std::string pattern = text("ab*");
    const std::string target = text("ab");
    const bool anchored = i % 2 == 0;
    ASSERT_EQ(robots_allow("Disallow: " + pattern + (anchored ? "$" : ""), target),
              fnmatch((pattern + (anchored ? "" : "*")).c_str(), target.c_str(), 0) != 0)
        << pattern << " " << target;
  }
}

TEST(RobotsRules, HostilePatternsCostBoundedWork) {
  const std::string target = "/" + std::string(8000, 'a');
  std::string one = "Disallow: /";
  std::string many;
  for (int i = 0; i < 4000; ++i) {
    one += "*a";
    many += "Disallow: /*a*b" + std::to_string(i) + "\n";
  }
  EXPECT_TRUE(robots_allow(one + "*b", target));
  EXPECT_TRUE(robots_allow(many, "/an/ordinary/path"));
  EXPECT_FALSE(robots_allow(many, target));
}

TEST(RobotsRules, KeepsNothingOfOtherCrawlersGroups) {
  std::string body = "User-agent: *\nAllow: /a/long/path/that/changes/nothing\nUser-agent: other\n";
  for (int i = 0; i < 1000; ++i) body += "Disallow: /" + std::to_string(i) + "\n";
  EXPECT_EQ(robots_for_us(body).memory_bytes(), RobotsRules().memory_bytes());
}

}  // namespace
}  // namespace bloomfront
