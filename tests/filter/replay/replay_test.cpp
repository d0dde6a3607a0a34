#include "filter/replay/replay.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "filter/bloom/file_journal.h"
#include "filter/replay/census.h"
#include "tests/support/files.h"
#include "tests/support/keys.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;

ReplayReport replay_text(std::string_view text, std::vector<TrialOptions> trials = {{}}) {
  const testing::TempDir dir;
  testing::write_file(dir / "log", text);
  for (TrialOptions& trial : trials) trial.filter.seed = 7;
  return replay({.paths = {dir / "log"}, .trials = trials});
}

std::string numbered_url(std::uint64_t number) {
  return "https://a.test/" + std::to_string(number);
}

std::string numbered_urls(std::uint64_t count) {
  std::string text;
  for (std::uint64_t number = 0; number < count; ++number) text += numbered_url(number) + '\n';
  return text;
}

TEST(Replay, MergesTheSpellingsOfAUrl_C7_C9_C10) {
  const ReplayReport report = replay_text(
      "http://example.org\nhttp://example.org/#top\nhttp://example.org:80/a/../\n"
      "http://a.test/~u\nhttp://a.test/%7eu\nhttp://a.test/a%2Fb\nhttp://a.test/a/b\n"
      "http://bücher.example/\nhttp://xn--bcher-kva.example/\nhttp://B%C3%9Ccher.example/\n");
  EXPECT_EQ(report.urls, 10U);
  EXPECT_EQ(report.trials[0].distinct, 5U);
  EXPECT_EQ(report.trials[0].admitted, 5U);
}

TEST(Replay, GivesEachTrialItsOwnKeysAndTruth_C8) {
  const ReplayReport report = replay_text("http://a.test/s?b=2&a=1\nhttp://a.test/s?a=1&b=2\n",
                                          {{}, {.rules = {.sort_query = true}}});
  EXPECT_EQ(report.trials[0].distinct, 2U);
  EXPECT_EQ(report.trials[1].distinct, 1U);
  EXPECT_EQ(report.trials[1].false_drops, 0U);
}

TEST(Replay, CountsAndShowsInvalidAndOverlongLines) {
  const ReplayReport report =
      replay_text("# note\nhttps://a.test/\nftp://a.test/\n\nhttps://a.test/" +
                  std::string(2'000'000, 'x') + "\nhttps://b.test/");
  EXPECT_EQ(report.lines, 6U);
  EXPECT_EQ(report.urls, 2U);
  EXPECT_EQ(report.invalid, 2U);
  EXPECT_EQ(report.overlong, 1U);
  EXPECT_EQ(report.invalid_examples.at(0).line, 3U);
  EXPECT_EQ(report.invalid_examples.at(0).text, "ftp://a.test/");
  EXPECT_EQ(report.invalid_examples.at(1).line, 5U);
}

TEST(Replay, NamesTheUrlsThatTheSameGateDropsByItself) {
  const FilterOptions filter{.capacity = 1000, .error_rate = 0.05, .seed = 7};
  const std::string once = numbered_urls(60'000);
  const TrialReport trial = replay_text(once + once, {{.filter = filter}}).trials[0];

  FileJournal journal;
  Gate gate(filter, {}, {.journal = journal});
  std::vector<std::uint64_t> dropped;
  for (std::uint64_t number = 0; number < 60'000; ++number) {
    const Fingerprint url = gate.fingerprint(numbered_url(number));
    std::uint8_t admitted = 0;
    if (gate.admit({&url, 1}, {}, {&admitted, 1}) == 0) dropped.push_back(number);
  }
  EXPECT_EQ(trial.distinct, 60'000U);
  EXPECT_EQ(trial.distinct, trial.admitted + trial.false_drops);
  // A fold may let a URL in the second time that it refused the first.
  EXPECT_GT(trial.admitted_late, 0U);
  EXPECT_EQ(trial.false_drops + trial.admitted_late, dropped.size());
  EXPECT_EQ(trial.false_admits, 0U);
  const TrialReport first = replay_text(once, {{.filter = filter}}).trials[0];
  EXPECT_EQ(first.false_drops, dropped.size());
  ASSERT_EQ(first.dropped.size(), 10U);
  for (std::size_t i = 0; i < first.dropped.size(); ++i) {
    EXPECT_EQ(first.dropped[i].text, numbered_url(dropped[i]));
    EXPECT_EQ(first.dropped[i].line, dropped[i] + 1);
  }
}

TEST(Replay, AgreesWithTheForecastFromNoGrowthToAThousandfold) {
  constexpr std::uint64_t kUrls = 300'000;
  std::vector<TrialOptions> trials;
  for (const Layout layout : {Layout::kBlocked, Layout::kClassic}) {
    for (const std::uint64_t growth : {1, 10, 100, 1000}) {
      for (const double rate : {1e-2, 1e-3}) {
        trials.push_back(
            {.filter = {.capacity = kUrls / growth, .error_rate = rate, .layout = layout}});
      }
    }
  }
  for (const TrialReport& trial : replay_text(numbered_urls(kUrls), trials).trials) {
    SCOPED_TRACE(std::to_string(trial.filter.capacity) + " at " +
                 std::to_string(trial.filter.error_rate));
    const ChainStats plan = forecast(trial.filter, kUrls).chain;
    EXPECT_NEAR(trial.gate.bytes.count, plan.bytes.count, 0.05 * plan.bytes.count);
    EXPECT_NEAR(trial.false_drops, plan.predicted_false_drops,
                testing::sampling_error(plan.predicted_false_drops));
    EXPECT_GT(plan.predicted_false_drops, 10);
  }
}

TEST(Replay, ExpiresByTheLogsOwnClock_C22) {
  const TrialOptions trial{.expiry = {.rules = {{60s, "/news"}}}};
  const ReplayReport report = replay_text(
      "time,url\n90,http://a.test/news\n0,http://a.test/news\n30,http://a.test/news\n"
      "0,http://a.test/kept\n900,http://a.test/kept\n",
      {trial});
  EXPECT_EQ(report.trials[0].distinct, 2U);
  EXPECT_EQ(report.trials[0].admitted, 3U);
  EXPECT_EQ(report.trials[0].readmitted, 1U);
  EXPECT_EQ(report.trials[0].false_admits + report.trials[0].false_drops, 0U);
  EXPECT_EQ(report.notes.size(), 0U);
  EXPECT_EQ(replay_text("http://a.test/news\n", {trial}).notes.size(), 1U);
}

TEST(Replay, ExpiresLikeAnExactModelInAnyOrderOfLines) {
  std::mt19937_64 random(5);
  std::multimap<std::string, std::uint64_t> by_url;
  std::map<std::string, std::uint64_t> live_until;
  std::string by_time;
  std::uint64_t admitted = 0;
  for (std::uint64_t time = 1'709'632'800'000; by_url.size() < 80'000; time += random() % 20) {
    const std::uint64_t number = random() % (random() % 2 == 0 ? 50 : 30'000);
    const std::string url = numbered_url(number);
    std::uint64_t& until = live_until[url];
    if (time >= until) {
      until = number % 10 == 0 ? UINT64_MAX : time + (number % 10 == 1 ? 2000 : 200'000);
      ++admitted;
    }
    by_url.emplace(url, time);
    by_time += std::to_string(time) + ',' + url + '\n';
  }
  std::string by_key;
  for (const auto& [url, time] : by_url) by_key += std::to_string(time) + ',' + url + '\n';

  TrialOptions counting{.expiry = {.rules = {{2s, "1$"}, {200s, "[2-9]$"}}}};
  TrialOptions cuckoo = counting;
  cuckoo.expiry.filter = ExpiryOptions::Filter::kCuckoo;
  for (const std::string& log : {by_time, by_key}) {
    for (const TrialReport& trial : replay_text(log, {counting, cuckoo}).trials) {
      EXPECT_EQ(trial.admitted, admitted);
      EXPECT_EQ(trial.distinct, live_until.size());
      EXPECT_EQ(trial.readmitted, admitted - live_until.size());
      EXPECT_EQ(trial.false_admits + trial.false_drops, 0U);
    }
  }
}

TEST(Replay, FindsTheBusyHostAndTheParameterThatMultipliesUrlsAmongNoise) {
  std::string text;
  for (int i = 0; i < 220'000; ++i) {
    const std::string number = std::to_string(i);
    text.append("http://h").append(number).append(".test/?id=1&n").append(number).append("=1\n");
    if (i % 4 == 0) text += "http://busy.test/" + std::to_string(i % 400) + "?sid=" + number + '\n';
  }
  const ReplayReport report = replay_text(text);
  EXPECT_EQ(report.hosts.at(0).host, "busy.test");
  EXPECT_EQ(report.hosts.at(0).urls, 55'000U);
  EXPECT_EQ(report.parameters.at(0).name, "sid");
  EXPECT_NEAR(report.parameters.at(0).extra, 54'900, 2500);
  EXPECT_EQ(report.parameters.at(1).name, "id");
  EXPECT_EQ(report.parameters.at(1).extra, 0U);
}

TEST(Replay, GivesTheKnownCountsOfRealLogs) {
  const std::string heritrix = testing::public_data("logs/heritrix-crawl.log.gz");
  const std::string apache = testing::public_data("logs/apache-access.log.gz");
  if (!std::filesystem::exists(heritrix)) GTEST_SKIP() << heritrix << " is absent";
  const ReplayReport crawl = replay({.paths = {heritrix}, .trials = {{}}});
  EXPECT_EQ(crawl.lines, 9935U);
  EXPECT_EQ(crawl.urls, 9776U);
  EXPECT_EQ(crawl.trials[0].distinct, 9704U);
  const LogOptions site{.base = "https://example.org"};
  EXPECT_EQ(replay({.paths = {apache}, .log = site, .trials = {{}}}).urls, 10'000U);
  EXPECT_EQ(take_census({apache, apache}, site, {}, {}, false).distinct, 1498U);
}

}  // namespace
}  // namespace bloomfront
