#include "filter/url/url.h"

#include <gtest/gtest.h>

#include <random>

#include "filter/url/byte_vector.h"
#include "filter/url/dedup_key.h"
#include "filter/url/host.h"
#include "filter/url/percent.h"
#include "filter/url/standard_parser.h"
#include "filter/url/user_agent.h"

namespace bloomfront {
namespace {

std::string resolved(std::string_view link, std::string_view page = "http://example.org") {
  std::string page_scratch;
  std::string scratch;
  const auto url = resolve_url(link, parse_url(page, page_scratch).value(), scratch);
  return url ? std::string(url->text) : "refused";
}

std::string key_of(std::string_view link, const KeyRules& rules = {}) {
  const std::string text = resolved(link);
  std::string unused;
  std::string scratch;
  return std::string(dedup_key(parse_url(text, unused).value(), rules, scratch));
}

// Mostly plain text, so that the short cuts run far before they meet something odd.
std::string random_link(std::mt19937& random) {
  static const std::vector<std::string> starts = {"",
                                                  "",
                                                  "/",
                                                  "../",
                                                  "./",
                                                  "../../",
                                                  "//",
                                                  "http://",
                                                  "https://",
                                                  "http:",
                                                  "HTTP://",
                                                  "http://example.org/",
                                                  "https://a-long-name.example.de",
                                                  "http://127.0.0.1",
                                                  "https://10.0."};
  static const std::vector<std::string> plain = {"a", "index", "/", "/", ".html",
                                                 "0", "1",     "x", "de"};
  static const std::vector<std::string> odd = {
      ".",   "..", "/.", "/..", "%2e", "%2E",   "%",     "%7e",  "%41",    "%3", "%2f", "%C3%A9",
      "%c3", "?",  "#",  ":",   ":80", ":443",  ":8080", ":080", ":65536", "@",  "\\",  " ",
      "\t",  "é",  "0x", "255", "256", "[::1]", "&",     "=",    "'",      "~",  "|",   "!"};
  std::string link = starts[random() % starts.size()];
  for (auto pieces = random() % 14; pieces > 0; --pieces) {
    const auto kind = random() % 20;
    if (kind == 0) {
      link += static_cast<char>(random());
    } else {
      link += kind < 6 ? odd[random() % odd.size()] : plain[random() % plain.size()];
    }
  }
  return link;
}

TEST(Url, SeedsAndLinksGetOneForm_C7) {
  for (const char* link :
       {"", "/", "/#top", "http://example.org:80/", "/a/../", "HTTP://EXAMPLE.org"}) {
    EXPECT_EQ(resolved(link), "http://example.org/") << link;
  }
}

TEST(Url, NamesItsParts) {
  std::string scratch;
  const UrlView url = parse_url("https://me:p w@Example.org:8443/a/b?c=d#e", scratch).value();
  EXPECT_EQ(url.scheme(), "https");
  EXPECT_EQ(url.userinfo(), "me:p%20w");
  EXPECT_EQ(url.host(), "example.org");
  EXPECT_EQ(url.host_and_port(), "example.org:8443");
  EXPECT_EQ(url.path(), "/a/b");
  EXPECT_EQ(url.query(), "?c=d");
}

TEST(Url, CanonicalInputIsNotCopied) {
  for (const std::string_view input :
       {"http://a/", "http://u@[::1]:81/x?y", "https://a_b.test/#f"}) {
    std::string scratch;
    EXPECT_EQ(parse_url(input, scratch).value().text.data(), input.data());
  }
}

TEST(Url, RefusalsNameTheirCause) {
  const std::pair<const char*, UrlError> cases[] = {{" ", UrlError::kEmpty},
                                                    {"example.org/a", UrlError::kNoScheme},
                                                    {"ftp://a/", UrlError::kNotHttp},
                                                    {"http://", UrlError::kNoHost},
                                                    {"http://a b/", UrlError::kBadHost},
                                                    {"http://1.2.3.256/", UrlError::kBadHost},
                                                    {"http://a:65536/", UrlError::kBadPort}};
  for (const auto& [input, expected] : cases) {
    std::string scratch;
    UrlError error = UrlError::kTooLong;
    EXPECT_FALSE(parse_url(input, scratch, &error).has_value()) << input;
    EXPECT_EQ(describe(error), describe(expected)) << input;
  }
}

TEST(Url, ShortCutsAgreeWithTheStandardAndResultsAreStable) {
  std::mt19937 random(1);
  std::string base_text = "http://example.org/a/b?c";
  int valid = 0;
  for (int i = 0; i < 300'000; ++i) {
    const std::string link = random_link(random);
    std::string unused, quick, full;
    const UrlView base = parse_url(base_text, unused).value();
    ASSERT_TRUE(parse_url(link, quick) == parse_by_standard(link, nullptr, full)) << link;
    const auto url = resolve_url(link, base, quick);
    ASSERT_TRUE(url == parse_by_standard(link, &base, full)) << link << " on " << base_text;
    if (!url) continue;
    ++valid;
    ASSERT_TRUE(url == parse_by_standard(url->text, nullptr, full)) << url->text;
    const KeyRules rules{.sort_query = i % 2 == 0};
    const std::string key = key_of(url->text, rules);
    ASSERT_EQ(key_of(key, rules), key) << url->text;
    if (url->text.size() < 100) base_text = std::string(url->text);
  }
  EXPECT_GT(valid, 200'000);
}

TEST(Url, EveryByteAtEveryPositionIsTreatedAsTheStandardSays) {
  const std::string plain =
      "https://www.a-rather-long-host.org/0123456789/abcdef.html?q=0123456789abcd";
  for (std::size_t at = 0; at < plain.size(); ++at) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string input = plain, quick, full;
      input[at] = static_cast<char>(byte);
      ASSERT_TRUE(parse_url(input, quick) == parse_by_standard(input, nullptr, full)) << input;
    }
  }
}

TEST(ByteVector, PortableMaskEqualsTheProcessors) {
  for (unsigned mask = 0; mask < 1 << 16; ++mask) {
    bytes::Vector lanes{};
    for (unsigned lane = 0; lane < bytes::kLanes; ++lane)
      lanes[lane] = (mask >> lane & 1) != 0 ? -1 : 0;
    ASSERT_EQ(bytes::bits(lanes), mask);
    ASSERT_EQ(bytes::portable_bits(lanes), mask);
  }
}

TEST(DedupKey, QueryOrderCountsUnlessSortingIsAsked_C8) {
  EXPECT_NE(key_of("/s?b=2&a=1"), key_of("/s?a=1&b=2"));
  EXPECT_EQ(key_of("/s?b=2&a=1", {.sort_query = true}), "http://example.org/s?a=1&b=2");
  EXPECT_EQ(key_of("/s?b=2&a=9&a=1", {.sort_query = true}), "http://example.org/s?a=9&a=1&b=2");
  EXPECT_EQ(resolved("/s?b=2&a=1"), "http://example.org/s?b=2&a=1");
}

TEST(DedupKey, DropsParametersByNameOrPrefix) {
  const KeyRules rules{.drop_params = {"sid", "utm_*"}};
  EXPECT_EQ(key_of("/s?sid=1&side=2&utm%5Fsource=x", rules), "http://example.org/s?side=2");
  EXPECT_EQ(key_of("/s?sid", rules), "http://example.org/s");
  EXPECT_EQ(key_of("/sid=1?", rules), "http://example.org/sid=1?");
}

TEST(DedupKey, MergesOnlyEscapesThatMeanTheSame_C9) {
  for (const char* link : {"/~u", "/%7Eu", "/%7eu"})
    EXPECT_EQ(key_of(link), "http://example.org/~u");
  EXPECT_EQ(key_of("/a%2fb%c3%A9"), "http://example.org/a%2Fb%C3%A9");
  EXPECT_NE(key_of("/a%2Fb"), key_of("/a/b"));
  EXPECT_EQ(key_of("/50%+off"), "http://example.org/50%+off");
  EXPECT_EQ(key_of("/%%37E%7%45"), "http://example.org/%%37E%7%45");
  EXPECT_EQ(resolved("/%7eu"), "http://example.org/%7eu");
}

TEST(DedupKey, FindsAnEscapeAtEveryDistanceFromTheLast) {
  for (std::size_t gap = 0; gap < 50; ++gap) {
    const std::string start = "http://example.org/%C3" + std::string(gap, 'x');
    EXPECT_EQ(key_of(start + "%Ca"), start + "%CA");
    EXPECT_EQ(key_of(start + "%41/and/sixteen/bytes/more"), start + "A/and/sixteen/bytes/more");
  }
}

TEST(Host, SpellingsOfAnInternationalNameAreOneHost_C10) {
  for (const std::string host :
       {"bücher.example", "XN--bcher-kva.example", "B%C3%9Ccher.example"}) {
    EXPECT_EQ(key_of("http://" + host), "http://xn--bcher-kva.example/");
    EXPECT_EQ(canonical_host(host), "xn--bcher-kva.example");
  }
  EXPECT_EQ(canonical_host("example.org:80"), std::nullopt);
  EXPECT_EQ(canonical_host(""), std::nullopt);
}

TEST(Host, AddressesAreRecognisedInEverySpelling) {
  EXPECT_EQ(canonical_host("0x7F.1"), "127.0.0.1");
  EXPECT_EQ(canonical_host("2130706433"), "127.0.0.1");
  EXPECT_EQ(canonical_host("[::FFFF:1.2.3.4]"), "[::ffff:102:304]");
  EXPECT_TRUE(is_ip_address("127.0.0.1"));
  EXPECT_TRUE(is_ip_address("[::1]"));
  EXPECT_FALSE(is_ip_address("1.2.3.example"));
}

TEST(Host, RegistrableDomainFollowsThePublicSuffixList) {
  EXPECT_EQ(registrable_domain("a.b.example.co.uk"), "example.co.uk");
  EXPECT_EQ(registrable_domain("www.someone.github.io"), "someone.github.io");
  EXPECT_EQ(registrable_domain("www.example.com."), "example.com.");
  EXPECT_EQ(registrable_domain("a.b.xn--55qx5d.cn"), "b.xn--55qx5d.cn");
  EXPECT_EQ(registrable_domain(std::string(300, 'a') + ".example.org"), "example.org");
  for (const char* own : {"co.uk", "localhost", "10.0.0.1", "[::1]", "."}) {
    EXPECT_EQ(registrable_domain(own), own);
  }
}

TEST(Percent, DecodingKeepsWhatIsNoEscape) { EXPECT_EQ(percent_decode("%41%2f%zz%4"), "A/%zz%4"); }

TEST(UserAgent, ProductTokenIsTheCrawlersOwnName) {
  EXPECT_EQ(product_token("bloomfront/0.1 (+https://example.org)"), "bloomfront");
  EXPECT_EQ(product_token("Mozilla/5.0 (compatible; Foo-Bot2/1.0)"), "Foo-Bot2");
}

}  // namespace
}  // namespace bloomfront
