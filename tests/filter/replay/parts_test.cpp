#include <gtest/gtest.h>

#include <array>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "filter/replay/block_pipeline.h"
#include "filter/replay/exact_truth.h"
#include "filter/replay/survey.h"
#include "filter/replay/time_order.h"

namespace bloomfront {
namespace {

// The numbers that reach the last stage when the one before it fails on `failing`.
std::vector<int> pass_numbers(int count, int failing) {
  std::vector<int> slots(pipeline_slots());
  std::vector<int> passed;
  int next = 0;
  const auto check = [&](std::size_t slot) {
    if (slots[slot] == failing) throw std::range_error("failing");
  };
  const BlockPipeline pipeline{
      .fill = [&](std::size_t slot) { return (slots[slot] = next++) < count; },
      .stages = {{false, check}, {true, [&](std::size_t slot) { passed.push_back(slots[slot]); }}}};
  if (failing < count) {
    EXPECT_THROW(pipeline.run(), std::range_error);
  } else {
    pipeline.run();
  }
  return passed;
}

TEST(BlockPipeline, KeepsTheOrderAndFinishesAllBeforeAFailure) {
  for (const int count : {0, 1, 2, 50, 20'000}) {
    for (const int failing : {0, 1, count / 2, count}) {
      std::vector<int> expected(std::min(count, failing));
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(pass_numbers(count, failing), expected) << count << " " << failing;
    }
  }
}

TEST(ExactTruth, CatchesEveryMistakeOfAGateThatAnswersAtRandom) {
  for (const std::size_t most_in_memory : {1'000'000, 100}) {
    std::mt19937_64 random(3);
    ExactTruth truth(most_in_memory);
    std::map<std::uint64_t, std::uint64_t> live_until;
    std::set<std::uint64_t> dropped;
    Verdict expected;
    for (std::uint64_t time = 0; time < 60'000; ++time) {
      const std::uint64_t number = random() % 9000;
      Fingerprint url = fingerprint_of(std::to_string(number), 0);
      url.high >>= 6;  // Four parts get all, so that they spill.
      const bool admitted = random() % 2 == 0;
      std::uint64_t& until = live_until[number];
      if (admitted) {
        (time < until ? expected.false_admits : expected.readmitted) += until != 0;
        until = time + 5000;
      } else if (time >= until && dropped.insert(number).second && dropped.size() <= 10) {
        expected.dropped.push_back(time);
      }
      truth.add({url, time, 0, admitted, admitted ? until : time});
    }
    ProgressLine silent(false);
    const Verdict verdict = truth.judge(silent);
    EXPECT_EQ(verdict.periods.at(0).distinct, live_until.size());
    EXPECT_EQ(verdict.periods.at(0).false_drops, dropped.size());
    EXPECT_EQ(verdict.false_admits, expected.false_admits);
    EXPECT_EQ(verdict.readmitted, expected.readmitted);
    EXPECT_EQ(verdict.dropped, expected.dropped);
  }
}

TEST(Survey, KeepsTheNamesAndCountsOfCommonHostsAmongTooManyRareOnes) {
  Survey survey;
  std::string scratch;
  for (int i = 0; i < 350'000; ++i) {
    const std::string host =
        i % 100 < 3 ? "common" + std::to_string(i % 100 / 2) : "rare" + std::to_string(i);
    const std::string text = "http://" + host + ".test/";
    survey.add(std::array{parse_url(text, scratch).value()});
  }
  ReplayReport report;
  survey.fill_in(report);
  ASSERT_EQ(report.hosts.size(), 10U);
  EXPECT_EQ(report.hosts[0].host, "common0.test");
  EXPECT_EQ(report.hosts[0].urls, 7000U);
  EXPECT_EQ(report.hosts[1].host, "common1.test");
  EXPECT_EQ(report.hosts[1].urls, 3500U);
  EXPECT_EQ(report.notes.size(), 1U);
}

TEST(TimeOrder, MergesItsRunsAndKeepsTheOrderOfTies) {
  for (const std::uint64_t disorder : {1, 40, 1'000'000}) {
    std::mt19937_64 random(4);
    TimeOrder order(1000);
    std::vector<std::pair<std::uint64_t, std::uint64_t>> expected;
    for (std::uint64_t line = 0; line < 20'500; ++line) {
      expected.emplace_back(line / 10 + random() % disorder, line);
      order.add({.time = expected.back().first, .line = line});
    }
    std::sort(expected.begin(), expected.end());
    decltype(expected) merged;
    order.for_each([&](const Offer& offer) { merged.emplace_back(offer.time, offer.line); });
    EXPECT_TRUE(merged == expected) << disorder;
  }
}

}  // namespace
}  // namespace bloomfront
