#include <gmock/gmock.h>

#include <random>

#include "config/configuration.h"
#include "config/declarations.h"
#include "config/listing.h"
#include "config/reference.h"
#include "config/values.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Ini : public ::testing::Test {
 protected:
  std::string save(std::string_view text, std::string_view name = "crawl.ini") {
    testing::write_file(folder / name, text);
    return folder / name;
  }
  Settings load(std::string_view text) { return Configuration({save(text)}).settings(); }
  std::string refusal(std::string_view text) {
    try {
      load(text);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  }

  testing::TempDir folder;
};

TEST(Values, CountsAsPeopleTypeThem) {
  for (const char* text :
       {"1500000", "1,500,000", "1.5M", "1.5 m", "1,5M", "1500K", "1.5e6", "1_500_000", "1 500 000",
        "1.500.000", "1'500'000", "+1.5E+06", "1.5 million", "1500000.0"}) {
    EXPECT_EQ(parse_count(text), 1'500'000U) << text;
  }
  EXPECT_EQ(parse_count("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parse_count("1.1k"), 1100U);
  for (const char* text : {"", "-1", "1.5", "1.000", "nan", "inf", "1e", "0x10", "1e30",
                           "18446744073709551616", "1 2", "1,00,0", "5 pages", "1k1"}) {
    EXPECT_THROW((void)parse_count(text), std::invalid_argument) << text;
  }
}

TEST(Values, RatesSizesAndDurations) {
  for (const char* text : {"0.001", ".001", "0,001", "1e-3", "1E-03", "0.1%", "0,1 %"}) {
    EXPECT_DOUBLE_EQ(parse_number(text), 0.001) << text;
  }
  EXPECT_EQ(parse_bytes("64MB").count, 64'000'000U);
  EXPECT_EQ(parse_bytes("1.5 gib").count, 3U << 29);
  for (const char* text : {"5400", "90m", "1.5h", "1h30m", "1 hour 30 min", "5400000ms"}) {
    EXPECT_EQ(parse_duration(text), 90min) << text;
  }
  EXPECT_EQ(parse_duration("0.0001"), 1ms);
  for (const char* text : {"", "1h30", "-1s", "soon", "1y", "1e30s", "s"}) {
    EXPECT_THROW((void)parse_duration(text), std::invalid_argument) << text;
  }
}

TEST(Values, SpellingsParseBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 3000; ++i) {
    const std::uint64_t amount =
        random() % 5000 * std::array{1, 1000, 1024, 60'000, 1 << 30}[i % 5];
    EXPECT_EQ(parse_bytes(spell_bytes({amount})).count, amount);
    EXPECT_EQ(parse_duration(spell_duration(std::chrono::milliseconds(amount))).count(), amount);
    const double rate = std::ldexp(static_cast<double>(random()), -64 - i % 40);
    EXPECT_DOUBLE_EQ(parse_number(spell_number(rate)), rate);
  }
}

TEST(Defaults, AreThoseOfTheInterface) {
  const Settings settings = default_settings();
  EXPECT_EQ(settings.filter, FilterOptions{});
  EXPECT_EQ(settings.expiry, ExpiryOptions{});
  EXPECT_EQ(settings.scope.span, Settings::Scope::Span::kHost);
  EXPECT_EQ(settings.scope.max_pages, std::nullopt);
  EXPECT_EQ(settings.scope.max_pages_per_host, 1'000'000U);
  EXPECT_EQ(settings.politeness.delay, 1s);
  EXPECT_EQ(settings.politeness.host_connections, 1U);
  EXPECT_TRUE(settings.politeness.robots);
  EXPECT_FALSE(settings.fetch.allow_private);
  EXPECT_EQ(settings.fetch.max_size.count, 64'000'000U);
  EXPECT_EQ(settings.fetch.user_agent, "bloomfront/" + std::string(version()));
}

TEST_F(Ini, ReadsAFileAsPeopleSaveIt) {
  const Settings settings = load(
      "\ufeff; A title\r\n\r\n[ Filter ]  # why\r\n\tCAPACITY=250K;small\r\nError_Rate : \"0.1%\" "
      "; quoted\r\n"
      "layout = \u201cClassic\u201d\r[scope]\rMax Depth\u00a0=\u00a02\rmax-pages-per-host = "
      "None\r\npoliteness.delay = 2");
  EXPECT_EQ(settings.filter.capacity, 250'000U);
  EXPECT_DOUBLE_EQ(settings.filter.error_rate, 0.001);
  EXPECT_EQ(settings.filter.layout, Layout::kClassic);
  EXPECT_EQ(settings.scope.max_depth, 2U);
  EXPECT_EQ(settings.scope.max_pages_per_host, std::nullopt);
  EXPECT_EQ(settings.politeness.delay, 2s);
}

TEST_F(Ini, KeepsMarkersThatArePartOfAValue) {
  const Settings settings = load(R"ini(
[scope]
exclude = ^[^#]+$   # a comment
exclude = http://h/a#b;c ;another
exclude = [^ #]\.pdf
exclude = #top
exclude = "a # b" # it's "quoted"
[fetch]
user-agent = bot/1 (compatible ; x) #2 # ours
[host example.org]
header = Cookie: a=1; b="2"
)ini");
  EXPECT_THAT(settings.scope.exclude,
              ElementsAre("^[^#]+$", "http://h/a#b;c", R"([^ #]\.pdf)", "#top", "a # b"));
  EXPECT_EQ(settings.fetch.user_agent, "bot/1 (compatible ; x) #2");
  EXPECT_THAT(settings.hosts.at(0).headers, ElementsAre("Cookie: a=1; b=\"2\""));
}

TEST_F(Ini, ExpiryRulesKeepTheirOrder) {
  EXPECT_THAT(
      load("[expiry]\nrule = 1h /news/\nrule = 2 days \"\\.xml$\"\nrule = 1h 30m .\nrule = 60 2024")
          .expiry.rules,
      ElementsAre(ExpiryRule{1h, "/news/"}, ExpiryRule{48h, "\\.xml$"}, ExpiryRule{90min, "."},
                  ExpiryRule{60s, "2024"}));
  for (const std::string rule : {"1h", "2 days", "1h 30m", "/news/ 1h", "0s /news/"}) {
    EXPECT_THAT(refusal("[expiry]\nrule = " + rule), HasSubstr("such as 1h /news/")) << rule;
  }
}

TEST_F(Ini, ImpossibleValuesNameFileLineKeyAndRange_C36) {
  for (const std::string rate : {"0", "1", "5", "-0.1", "nan"}) {
    EXPECT_THAT(refusal("\n[filter]\nerror-rate = " + rate),
                AllOf(HasSubstr("crawl.ini:3: filter.error-rate"), HasSubstr("1e-15 to 0.5")));
  }
  for (const std::string capacity : {"0", "1e18", "-1"}) {
    EXPECT_THAT(refusal("[filter]\ncapacity = " + capacity),
                AllOf(HasSubstr("crawl.ini:2: filter.capacity"), HasSubstr("1 to 1e15")));
  }
  EXPECT_THAT(refusal("[filter]\ngrowth = 0"), HasSubstr("1.05 to 16"));
  EXPECT_THAT(refusal("[politeness]\nrobots ="), HasSubstr("needs a value"));
  EXPECT_THAT(refusal("[scope]\nexclude = *.pdf"), HasSubstr("write \\.pdf$"));
  EXPECT_THAT(refusal("[url]\ndrop-param = a, b"), HasSubstr("repeat the key"));
  EXPECT_THAT(refusal("[cluster]\nshards = 3\nshard = 3"),
              HasSubstr(":3: cluster.shard counts from 0"));
}

TEST_F(Ini, HostSectionsWorkOrGiveTheRightSpelling_C37) {
  const Settings settings = load(
      "[host http://Example.org/]\ndelay = 5\n[HOST example.org:8080]\nconnections = 4\n"
      "[host b\u00fccher.example:80]\ndelay = 0\n[host \"example.org\"]\nheader = A:b\n[host "
      "[::1]:81]\ndelay = 1");
  ASSERT_EQ(settings.hosts.size(), 4U);
  EXPECT_EQ(settings.hosts[0].name, "[::1]:81");
  EXPECT_EQ(settings.hosts[1].name, "example.org");
  EXPECT_EQ(settings.hosts[1].delay, 5s);
  EXPECT_THAT(settings.hosts[1].headers, ElementsAre("A: b"));
  EXPECT_EQ(settings.hosts[2].name, "example.org:8080");
  EXPECT_EQ(settings.hosts[2].delay, std::nullopt);
  EXPECT_EQ(settings.hosts[3].name, "xn--bcher-kva.example:80");
  for (const std::string name : {"*.example.org", ".example.org", "https://example.org/docs"}) {
    EXPECT_THAT(refusal("[host " + name + "]"), HasSubstr("write [host example.org]"));
  }
  EXPECT_THAT(refusal("[host]"), HasSubstr("name one host"));
}

TEST_F(Ini, MisspeltNamesGetTheNearestRightOne_C38) {
  EXPECT_THAT(refusal("[scope]\nmax-pgaes = 1"),
              HasSubstr(":2: unknown setting scope.max-pgaes; did you mean scope.max-pages?"));
  EXPECT_THAT(refusal("[fetch]\ndelay = 1"), HasSubstr("delay under [politeness]"));
  EXPECT_THAT(refusal("capacity = 1"), HasSubstr("capacity under [filter]"));
  EXPECT_THAT(refusal("[fitler]"), HasSubstr("did you mean [filter]?"));
  EXPECT_THAT(refusal("[filter]\ncapacity 5"), HasSubstr(":2: expected \"key = value\""));
  EXPECT_THAT(refusal("[filter]\ncapacity = 5\ncapacity = 6"),
              HasSubstr("another value on line 2"));
  EXPECT_THAT(refusal(std::string("\xff\xfe[\0f\0", 6)), HasSubstr("save it as UTF-8"));
  EXPECT_THROW(Configuration({folder / "absent.ini"}), std::invalid_argument);
  EXPECT_THROW(Configuration({folder.path()}), std::invalid_argument);
}

TEST_F(Ini, FlagsWinAndOriginsArePrinted_C38) {
  const Configuration configuration(
      {save("[scope]\nmax-pages = 100\nexclude = a\nexclude = b\nmax-depth = 1\nblocklist = "
            "lists/ads"),
       save("[scope]\nmax-depth = 2", "second.ini")},
      {{.key = "scope.max-pages", .value = "1"}, {.key = "scope.exclude", .value = "c"}});
  const Settings::Scope& scope = configuration.settings().scope;
  EXPECT_EQ(scope.max_pages, 1U);
  EXPECT_EQ(scope.max_depth, 2U);
  EXPECT_THAT(scope.exclude, ElementsAre("c"));
  EXPECT_THAT(scope.blocklist, ElementsAre(folder / "lists/ads"));
  EXPECT_TRUE(configuration.given("scope.max-depth"));
  EXPECT_FALSE(configuration.given("filter.capacity"));
  EXPECT_THAT(listing_as_ini(configuration),
              AllOf(::testing::ContainsRegex("max-pages = 1 +# flag\n"),
                    ::testing::ContainsRegex("max-depth = 2 +# [^\n]*second.ini:2\n")));
  EXPECT_THAT(listing_as_json(configuration).str(),
              HasSubstr(R"("scope.exclude":{"value":["c"],"origin":"flag"})"));
}

TEST_F(Ini, SecretsAreNeverShown) {
  const Configuration configuration(
      {save("[fetch]\nproxy = http://me:hunter2@proxy.example:3128\n[cluster]\nnats = "
            "nats://hunter2@a, nats://hunter2@b\n"
            "[host example.org]\nheader = Authorization: hunter2")});
  const std::string listing = listing_as_ini(configuration);
  EXPECT_THAT(listing, AllOf(Not(HasSubstr("hunter2")), HasSubstr("@proxy.example:3128"),
                             HasSubstr("Authorization: *")));
  EXPECT_THAT(listing_as_json(configuration).str(), Not(HasSubstr("hunter2")));
  EXPECT_THAT(refusal(listing), HasSubstr("hid this secret"));
  for (const char* text :
       {"[fetch]\nproxy = ftp://me:hunter2@h", "[host h]\nheader = Bearer hunter2",
        "[host h]\nheader = hunter2", "[host me:hunter2@h]", "[host h]\nAuthorization: hunter2"}) {
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("crawl.ini:"), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Ini, TheListingReadsBackAsTheSameSettings) {
  std::mt19937 random(2);
  constexpr std::string_view kAlphabet = "ab #;\"'()[]\\=:";
  for (int round = 0; round < 500; ++round) {
    std::string agent;
    while (agent.size() <= random() % 12) agent += kAlphabet[random() % kAlphabet.size()];
    const Configuration first({}, {{.key = "fetch.user-agent", .value = agent},
                                   {.key = "expiry.rule", .value = "90 a#b"}});
    const Settings second = load(listing_as_ini(first));
    ASSERT_EQ(second.fetch.user_agent, agent);
    ASSERT_EQ(second.expiry, first.settings().expiry);
    ASSERT_EQ(second.filter, first.settings().filter);
  }
}

TEST(Settings, LineBreaksCannotReachAHeader) {
  EXPECT_THROW(Configuration({}, {{.key = "fetch.user-agent", .value = "a\r\nX: y"}}),
               std::invalid_argument);
  EXPECT_THROW(Configuration({}, {{.key = "host.header", .host = "h", .value = "A: b\nX: y"}}),
               std::invalid_argument);
}

TEST(Settings, TheDocsAreCurrent) {
  EXPECT_TRUE(testing::read_file(testing::source_path("docs/settings.md"))
                  .ends_with("-->\n" + settings_tables()))
      << "Replace the end of docs/settings.md with the output of `bloomfront --generate "
         "settings-tables`.";
}

}  // namespace
}  // namespace bloomfront
