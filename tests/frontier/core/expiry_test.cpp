#include <gmock/gmock.h>

#include "tests/frontier/core/scenario.h"

namespace bloomfront::testing {
namespace {

const std::string kNews = "http://a.test/news";

class Expiry : public ::testing::TestWithParam<ExpiryOptions::Filter> {
 protected:
  Expiry() {
    s.settings.expiry.filter = GetParam();
    s.settings.expiry.rules = {{60s, "/news"}};
    s.options.keep_running = true;
  }
  void stay_down(Millis time) { s.now = {s.now.steady + time, s.now.wall + time}; }

  Scenario s;
};

INSTANTIATE_TEST_SUITE_P(BothFilters, Expiry,
                         ::testing::Values(ExpiryOptions::Filter::kCounting,
                                           ExpiryOptions::Filter::kCuckoo));

TEST_P(Expiry, NewThenDuplicateThenNewAcrossARestart_C22) {
  s.settings.expiry.revisit = false;
  s.start({kNews, "http://a.test/about"});
  s.drain();
  s.pass(30s);
  EXPECT_EQ(s.add({kNews}).seen(), 1U);
  s.pass(15s);
  s.start({});
  s.pass(45s);
  for (int cycle = 0; cycle < 50; ++cycle) {
    ASSERT_EQ(s.add({kNews, "http://a.test/about"}).admitted(), 1U);
    ASSERT_EQ(s.drain(), Urls{kNews});
    s.pass(60s);
  }
  EXPECT_EQ(s.frontier().gate().stats().expiring.keys, 0U);
  EXPECT_EQ(s.frontier().gate().stats().chain.keys, 1U);
}

TEST_P(Expiry, ARevisitIsConditionalAndA304RestartsItsLifetime) {
  s.start({kNews});
  s.pass(10s);
  wire::Report first = page();
  first.set_etag("\"v1\"");
  first.set_last_modified("a\r\nX-Injected: 1");
  s.report(kNews, first);
  EXPECT_EQ(s.check(kNews).due_ms(), (s.now.wall + 60s).time_since_epoch().count());
  for (const std::uint32_t status : {304, 403, 304}) {
    s.pass(59'999ms);
    ASSERT_EQ(s.leased(), Urls{});
    s.pass(1ms);
    EXPECT_EQ(s.lease(kNews).if_none_match(), "\"v1\"");
    EXPECT_EQ(s.lease(kNews).if_modified_since(), "");
    s.report(kNews, page({}, status));
  }
}

TEST_P(Expiry, AFailedRevisitStaysScheduledAndAGonePageWaitsForALink) {
  s.settings.fetch.retries = 0;
  s.start({kNews});
  s.report(kNews, trouble(wire::Report::BROKEN));
  s.pass(60s);
  s.report(kNews, page({}, 410));
  s.pass(5min);
  EXPECT_EQ(s.leased(), Urls{});
  EXPECT_EQ(s.add({kNews}).admitted(), 1U);
}

TEST_P(Expiry, RevisitsGoAheadOfTheBacklogWithoutStarvingIt) {
  Urls news;
  Urls backlog;
  for (int i = 0; i < 20; ++i) {
    news.push_back(kNews + std::to_string(i));
    backlog.push_back("http://a.test/old" + std::to_string(i));
  }
  s.start(news);
  s.drain();
  s.add(backlog);
  s.pass(60s);
  const Urls order = s.drain();
  EXPECT_EQ(std::count_if(order.begin() + 1, order.begin() + 17,
                          [](const auto& url) { return url.starts_with(kNews); }),
            12);
}

TEST_P(Expiry, ARerunAfterAWeekFetchesWhatIsDueOnceAndEnds) {
  s.options.keep_running = false;
  s.start({kNews});
  s.drain();
  EXPECT_TRUE(s.frontier().ended());
  stay_down(24h * 7);
  s.start({kNews});
  s.report(kNews, page({"http://a.test/story"}));
  s.pass(5min);
  EXPECT_EQ(s.drain(), Urls{"http://a.test/story"});
  EXPECT_TRUE(s.frontier().ended());
}

TEST_P(Expiry, AClockSetBackNeitherHastensNorPostponesARevisit) {
  s.start({kNews});
  s.drain();
  s.now.wall -= 24h * 365;
  s.start({});
  s.pass(59s);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1s);
  EXPECT_EQ(s.drain(), Urls{kNews});
  s.now.wall += 24h * 365;  // It is put right.
  s.pass(59s);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1s);
  EXPECT_EQ(s.drain(), Urls{kNews});
}

TEST_P(Expiry, ChangedRulesApplyToWhatIsScheduled) {
  s.settings.expiry.rules = {{24h, "/news"}};
  s.start({kNews + "/short", kNews + "/dropped"});
  s.drain();
  s.settings.expiry.rules = {{60s, "/short"}};
  s.start({});
  s.pass(60s);
  EXPECT_EQ(s.drain(), Urls{kNews + "/short"});
  EXPECT_EQ(s.status().scheduled(), 1U);
  EXPECT_EQ(s.add({kNews + "/dropped"}).seen(), 1U);
  s.settings.expiry.rules.clear();
  s.start({});
  EXPECT_EQ(s.status().scheduled(), 0U);
  EXPECT_EQ(s.add({kNews + "/short"}).seen(), 1U);
  s.pass(2min);
  EXPECT_EQ(s.leased(), Urls{});

  // A rule that was only forgotten finds its URLs again, though nothing links to them.
  s.settings.expiry.rules = {{60s, "/news"}};
  s.start({});
  EXPECT_THAT(s.drain(), ::testing::UnorderedElementsAre(kNews + "/short", kNews + "/dropped"));
  EXPECT_EQ(s.status().scheduled(), 2U);
}

TEST_P(Expiry, AgreesWithAnExactModelThroughGrowthAndCrashes) {
  s.settings.expiry = {{{20s, "/fast"}, {90s, "/slow"}}, false, GetParam()};
  s.settings.filter.capacity = 100;
  s.settings.politeness.host_connections = 100;
  std::mt19937_64 random(5);
  std::map<std::string, WallTime> due;
  s.start({});
  for (int round = 0; round < 120; ++round) {
    Urls offered;
    std::set<std::string> expected;
    for (int i = 0; i < 60; ++i) {
      const bool fast = random() % 2 == 0;
      offered.push_back((fast ? "http://a.test/fast" : "http://b.test/slow") +
                        std::to_string(random() % 1500));
      if (const auto known = due.find(offered.back());
          known == due.end() || known->second <= s.now.wall) {
        due[offered.back()] = s.now.wall + (fast ? 20s : 90s);
        expected.insert(offered.back());
      }
    }
    s.add(offered);
    if (round % 17 == 0) s.start({});
    ASSERT_EQ(s.drain(), Urls(expected.begin(), expected.end())) << "round " << round;
    s.pass(Millis(1 + random() % 4000));
  }
}

}  // namespace
}  // namespace bloomfront::testing
