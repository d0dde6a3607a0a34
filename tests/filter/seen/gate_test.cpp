#include "filter/seen/gate.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "filter/bloom/file_journal.h"
#include "tests/support/files.h"
#include "tests/support/keys.h"
#include "tests/support/queue_expiry_log.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using Flags = std::vector<std::uint8_t>;

TEST(Gate, TheFirstMatchingRuleGivesTheLifetime) {
  FileJournal journal;
  ExpiryOptions expiry{.rules = {{1h, "/news/"}, {5min, R"(\.rss$)"}, {24h, "^https://a"}}};
  for (int i = 0; i < 100; ++i) expiry.rules.push_back({i * 1s, "/s" + std::to_string(i) + "/.*x"});
  const Gate gate({}, expiry, {journal});
  EXPECT_EQ(gate.lifetime("https://a.test/news/feed.rss"), 1h);
  EXPECT_EQ(gate.lifetime("https://a.test/feed.rss"), 5min);
  EXPECT_EQ(gate.lifetime("https://a.test/feed.rss?x"), 24h);
  EXPECT_EQ(gate.lifetime("https://b.test/s99/s42/x"), 42s);
  EXPECT_EQ(gate.lifetime("https://b.test/"), std::nullopt);
  expiry.rules.resize(2);  // So few are tried one by one.
  const Gate few({}, expiry, {journal});
  EXPECT_EQ(few.lifetime("https://a.test/news/feed.rss"), 1h);
  EXPECT_EQ(few.lifetime("https://a.test/feed.rss"), 5min);
  EXPECT_EQ(few.lifetime("https://a.test/feed.rss?x"), std::nullopt);
  EXPECT_EQ(Gate({}, {}, {journal}).lifetime("https://a.test/news/"), std::nullopt);
  EXPECT_THROW(Gate({}, {.rules = {{1h, "("}}}, {journal}), std::invalid_argument);
}

TEST(Gate, TheSeedIsRandomUnlessFixed) {
  FileJournal journal;
  EXPECT_NE(Gate({}, {}, {journal}).fingerprint("a"), Gate({}, {}, {journal}).fingerprint("a"));
  EXPECT_EQ(Gate({.seed = 5}, {}, {journal}).fingerprint("a"), fingerprint_of("a", 5));
}

class ExpiringGate : public ::testing::TestWithParam<ExpiryOptions::Filter> {
 protected:
  void open(FilterOptions options) {
    options.seed = 1;
    gate_.emplace(options, ExpiryOptions{.filter = GetParam()},
                  GateSources{journal_, &log_, directory_ / "snapshot"});
  }

  Flags offer(std::span<const Fingerprint> urls) {
    Flags admitted(urls.size());
    gate_->admit(urls, Flags(urls.size(), 1), admitted);
    return admitted;
  }

  std::size_t count_seen(std::span<const Fingerprint> urls) {
    return std::count_if(urls.begin(), urls.end(),
                         [&](Fingerprint url) { return gate_->may_contain(url, true); });
  }

  void expect_under_target(double target) {
    EXPECT_LE(gate_->stats().error_rate, target);
    const double expected = gate_->stats().error_rate * 200'000;
    EXPECT_NEAR(count_seen(numbered_keys(kStrangers, 200'000)), expected,
                sampling_error(expected) + 0.05 * expected);
  }

  TempDir directory_;
  FileJournal journal_;
  QueueExpiryLog log_;
  std::optional<Gate> gate_;
};

INSTANTIATE_TEST_SUITE_P(Filters, ExpiringGate,
                         ::testing::Values(ExpiryOptions::Filter::kCounting,
                                           ExpiryOptions::Filter::kCuckoo),
                         [](const auto& test) { return test.index == 0 ? "Counting" : "Cuckoo"; });

TEST_P(ExpiringGate, EachUrlMeetsOneFilterAndSurvivesARestart) {
  open({});
  const Fingerprint kept = numbered_key(1);
  const Fingerprint brief = numbered_key(2);
  const std::vector urls{kept, brief, brief, kept};
  const Flags expiring{0, 1, 1, 0};
  Flags admitted(4);
  EXPECT_EQ(gate_->admit(urls, expiring, admitted), 2);
  EXPECT_EQ(admitted, (Flags{1, 1, 0, 0}));
  EXPECT_EQ(journal_.size(), 1);
  EXPECT_EQ(log_.live, std::deque{brief});
  EXPECT_FALSE(gate_->may_contain(brief));
  open({});
  EXPECT_EQ(gate_->admit(urls, expiring, admitted), 0);
  gate_->expire(log_.trim_to(0));
  gate_->admit(urls, expiring, admitted);
  EXPECT_EQ(admitted, (Flags{0, 1, 0, 0}));
}

// At this error rate many URLs are false matches. They are not logged, and so never removed.
TEST_P(ExpiringGate, AgreesWithAnExactModelAndForgetsNoLiveUrl_C21) {
  constexpr double kTarget = 0.1;
  open({.error_rate = kTarget});
  std::mt19937_64 random(4);
  std::set<Fingerprint> live;
  double fresh = 0;
  double dropped = 0;
  for (int round = 0; round < 120; ++round) {
    std::vector<Fingerprint> urls(random() % 4000);
    for (Fingerprint& url : urls) url = numbered_key(random() % 60'000);
    const Flags admitted = offer(urls);
    for (std::size_t i = 0; i < urls.size(); ++i) {
      if (live.contains(urls[i])) {
        ASSERT_FALSE(admitted[i]);
        continue;
      }
      ++fresh;
      dropped += admitted[i] == 0;
      if (admitted[i]) live.insert(urls[i]);
    }
    std::shuffle(log_.live.begin(), log_.live.end(), random);
    const auto due = log_.trim_to(round % 40 == 39 ? 100 : live.size() * 97 / 100);
    gate_->expire(due);
    for (const Fingerprint url : due) live.erase(url);
    ASSERT_EQ(gate_->stats().expiring.keys, live.size());
    ASSERT_LE(gate_->stats().error_rate, kTarget);
  }
  EXPECT_LT(dropped / fresh, kTarget);
}

// A clock ticks, and each URL has a lifetime of its own, so they leave in another order than they
// came.
TEST_P(ExpiringGate, AUrlIsRefusedUntilItIsDueAndAdmittedAfter) {
  constexpr double kTarget = 0.01;
  open({.error_rate = kTarget});
  std::mt19937_64 random(6);
  std::map<Fingerprint, std::uint64_t> due_at;
  double offered_after_due = 0;
  double left_out = 0;
  for (std::uint64_t now = 1; now <= 150; ++now) {
    std::vector<Fingerprint> due;
    std::erase_if(log_.live, [&](Fingerprint url) {
      if (due_at.at(url) <= now) due.push_back(url);
      return due_at.at(url) <= now;
    });
    gate_->expire(due);
    if (now % 50 == 0) open({.error_rate = kTarget});
    const auto urls = numbered_keys(random() % 10'000, 2000);
    const Flags admitted = offer(urls);
    for (std::size_t i = 0; i < urls.size(); ++i) {
      std::uint64_t& due_time = due_at[urls[i]];
      if (due_time > now) {
        ASSERT_FALSE(admitted[i]) << "at " << now << ", due at " << due_time;
      } else if (due_time > 0) {
        ++offered_after_due;
        left_out += admitted[i] == 0;
      }
      if (admitted[i]) due_time = now + 1 + urls[i].low % 30;
    }
  }
  EXPECT_GT(offered_after_due, 30'000);
  EXPECT_LT(left_out / offered_after_due, kTarget);
}

TEST_P(ExpiringGate, StaysUnderTargetThroughGrowthAndTurnoversAndThenShrinks) {
  open({.error_rate = 1e-3});
  offer(numbered_keys(0, 400'000));
  expect_under_target(1e-3);
  const ExpiringStats planned = forecast_expiring({.error_rate = 1e-3}, GetParam(), log_.size());
  EXPECT_EQ(gate_->stats().expiring.bytes, planned.bytes);
  for (const double drops : {planned.predicted_false_drops, gate_->stats().predicted_false_drops}) {
    EXPECT_NEAR(400'000 - log_.size(), drops, sampling_error(drops));
  }

  gate_->expire(log_.trim_to(7000));
  const ExpiringStats before = gate_->stats().expiring;
  EXPECT_LT(before.bytes.count, planned.bytes.count / 10);
  for (std::uint64_t step = 1; step <= 700; ++step) {
    offer(numbered_keys(step << 20, 1000));
    gate_->expire(log_.trim_to(7000));
  }
  EXPECT_EQ(gate_->stats().expiring.rebuilds, before.rebuilds);
  expect_under_target(1e-3);
  EXPECT_EQ(count_seen(std::vector(log_.live.begin(), log_.live.end())), 7000);
}

TEST_P(ExpiringGate, BatchSizesChangeNoAnswer) {
  const auto urls = numbered_keys(0, 20'000);
  open({.error_rate = 0.1});
  const Flags whole = offer(urls);
  log_.live.clear();
  open({.error_rate = 0.1});
  for (std::size_t i = 0; i < urls.size(); ++i) ASSERT_EQ(offer({&urls[i], 1})[0], whole[i]);
}

TEST_P(ExpiringGate, ARenewedUrlStaysLiveWhetherOrNotItIsAdmitted) {
  open({.error_rate = 0.1});
  offer(numbered_keys(0, 4000));
  const std::vector live(log_.live.begin(), log_.live.end());
  Flags admitted(live.size());
  gate_->renew(live, admitted);
  const auto refused = std::count(admitted.begin(), admitted.end(), 0);
  EXPECT_LT(refused, live.size() / 10);
  EXPECT_EQ(log_.size(), live.size());
  EXPECT_EQ(count_seen(live), live.size());
  gate_->expire(log_.trim_to(0));
  EXPECT_EQ(count_seen(live), 0);
}

TEST_P(ExpiringGate, BothFiltersShareTheMemoryLimit_C5) {
  open({.capacity = 1000, .max_memory = Bytes{500'000}});
  const auto urls = numbered_keys(0, 200'000);
  Flags expiring(urls.size(), 1);
  for (std::size_t i = 0; i < urls.size(); i += 10) expiring[i] = 0;
  Flags admitted(urls.size());
  EXPECT_THROW(gate_->admit(urls, expiring, admitted), MemoryLimitError);
  EXPECT_EQ(std::count(admitted.begin(), admitted.end(), 1), journal_.size() + log_.size());
  EXPECT_LE(gate_->stats().bytes.count, 500'000);
  EXPECT_THROW(gate_->admit(urls, {}, admitted), MemoryLimitError);
  EXPECT_LE(gate_->stats().bytes.count, 500'000);
  const auto writer = gate_->begin_snapshot();
  ASSERT_TRUE(writer->step());
  EXPECT_THROW(writer->publish(), std::logic_error);
}

}  // namespace
}  // namespace bloomfront::testing
