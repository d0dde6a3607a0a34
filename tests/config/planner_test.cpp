#include "config/planner.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include <unordered_set>

#include "config/configuration.h"
#include "config/plan_report.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using ::testing::HasSubstr;

constexpr Bytes kGigabyte{1'000'000'000};

std::string budget_refusal(const Workload& workload, Bytes budget, bool may_raise_error_rate) {
  try {
    (void)best_plan(default_settings(), workload, budget, {.error_rate = may_raise_error_rate});
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

std::string word_after(const std::string& text, const std::string& lead) {
  const std::size_t start = text.find(lead) + lead.size();
  std::string word = text.substr(start, text.find(' ', start) - start);
  std::erase(word, ',');
  return word;
}

TEST(Planner, ABudgetKeepsTheErrorRateIfItCan) {
  const Plan roomy = best_plan(default_settings(), {100'000'000}, kGigabyte, {.error_rate = true});
  EXPECT_EQ(roomy.filter.error_rate, 1e-9);
  EXPECT_EQ(roomy.chain.stages.size(), 1U);

  const Plan tight = best_plan(default_settings(), {300'000'000}, kGigabyte, {.error_rate = true});
  EXPECT_GT(tight.filter.error_rate, 1e-9);
  EXPECT_LE(tight.peak_bytes, kGigabyte);
  EXPECT_GT(tight.peak_bytes.count, kGigabyte.count * 0.93);
  EXPECT_FALSE(tight.stops_at);
}

TEST(Planner, ABudgetTakesTheCuckooFilterBeforeAHigherErrorRate) {
  const Workload workload{100'000'000, 30'000'000};
  const Plan open = best_plan(default_settings(), workload, kGigabyte, {true, true});
  EXPECT_EQ(open.expiry.filter, ExpiryOptions::Filter::kCuckoo);
  EXPECT_EQ(open.filter.error_rate, 1e-9);
  const Plan told = best_plan(default_settings(), workload, kGigabyte, {.error_rate = true});
  EXPECT_EQ(told.expiry.filter, ExpiryOptions::Filter::kCounting);
  EXPECT_GT(told.filter.error_rate, 1e-9);
}

TEST(Planner, WhatARefusalOffersDoesFit) {
  const Workload workload{300'000'000};
  const std::string offer = budget_refusal(workload, kGigabyte, false);
  const std::uint64_t fewer = std::stoull(word_after(offer, "would fit "));
  EXPECT_EQ(budget_refusal({fewer}, kGigabyte, false), "accepted");
  EXPECT_NE(budget_refusal({fewer + 1000}, kGigabyte, false), "accepted");
  for (const std::string key : {"filter.error-rate", "cluster.shards"}) {
    const Configuration changed({}, {{.key = key, .value = word_after(offer, "--" + key + ' ')}});
    EXPECT_FALSE(best_plan(changed.settings(), workload, kGigabyte).stops_at) << key;
  }
  EXPECT_THAT(budget_refusal({2'000'000'000}, kGigabyte, true), HasSubstr("would fit"));
  EXPECT_THAT(budget_refusal(workload, Bytes{0}, true), HasSubstr("would fit 0 URLs"));
}

TEST(Planner, SaysHowManyShardsACrawlNeeds) {
  Settings settings = default_settings();
  settings.filter.max_memory = Bytes{64 * kGigabyte.count};
  const Workload workload{100'000'000'000, 1'000'000'000};
  const Plan alone = make_plan(settings, workload);
  EXPECT_LT(alone.stops_at.value(), workload.urls);

  settings.cluster.shards = alone.shards_needed;
  EXPECT_FALSE(make_plan(settings, workload).stops_at);
  settings.cluster.shards = alone.shards_needed * 3 / 4;
  EXPECT_TRUE(make_plan(settings, workload).stops_at);
}

TEST(Planner, ExpiringUrlsLeaveTheChainForTheirOwnFilter) {
  Settings settings = default_settings();
  const Plan counting = make_plan(settings, {10'000'000, 4'000'000});
  EXPECT_EQ(counting.chain.keys, 6'000'000U);
  EXPECT_EQ(counting.filter_bytes.count,
            counting.chain.bytes.count + counting.expiring.bytes.count);
  settings.expiry.filter = ExpiryOptions::Filter::kCuckoo;
  EXPECT_LT(make_plan(settings, {10'000'000, 4'000'000}).filter_bytes, counting.filter_bytes);
}

TEST(Planner, TheLargestWorkloadDoesNotWrap) {
  const Plan plan = make_plan(default_settings(), {kMaxCapacity, 0, 4096});
  EXPECT_GT(plan.filter_bytes.count, 5 * kMaxCapacity);
  EXPECT_GT(plan.log_disk.count, 8192 * kMaxCapacity);
  EXPECT_EQ(plan.shards_needed, 0U);
}

TEST(Planner, TheExactSetCostsWhatARealOneDoes) {
  const Workload workload{100'000};
  const auto allocated = [] {
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const double before = allocated();
  std::unordered_set<std::string> urls;
  while (urls.size() < workload.urls) {
    std::string url(workload.url_length, '/');
    urls.insert(url.replace(0, 7, std::to_string(1'000'000 + urls.size())));
  }
  const double used = allocated() - before;
  if (used == 0) GTEST_SKIP() << "A sanitizer has replaced malloc.";
  EXPECT_NEAR(make_plan(default_settings(), workload).string_set.count, used, used * 0.05);
}

TEST(Planner, TheWrittenFileGivesTheSamePlanAndSparesOtherFiles) {
  const testing::TempDir folder;
  const Settings settings = Configuration({}, {{.key = "cluster.shards", .value = "3"},
                                               {.key = "filter.layout", .value = "classic"},
                                               {.key = "expiry.filter", .value = "cuckoo"}})
                                .settings();
  const Plan plan = best_plan(settings, {900'000'000, 1000}, kGigabyte, {.error_rate = true});
  write_plan(make_plan(settings, {5}), folder / "plan.ini");
  write_plan(plan, folder / "plan.ini");
  EXPECT_EQ(
      plan_as_json(make_plan(Configuration({folder / "plan.ini"}).settings(), plan.workload)).str(),
      plan_as_json(plan).str());

  for (const char* text : {"[scope]\nspan = any\n", "https://example.org/\n"}) {
    testing::write_file(folder / "mine", text);
    EXPECT_THROW(write_plan(plan, folder / "mine"), std::invalid_argument);
    EXPECT_EQ(testing::read_file(folder / "mine"), text);
  }
}

TEST(Profiles, EachLoadsAndHoldsItsUrlsInOneStage) {
  const std::map<std::string, std::uint64_t> urls{
      {"small-site", 100'000}, {"broad-crawl", 100'000'000}, {"billion", 1'000'000'000}};
  std::size_t loaded = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(testing::source_path("config/profiles"))) {
    const Settings settings = Configuration({file.path()}).settings();
    const std::uint64_t planned = urls.at(file.path().stem());
    EXPECT_EQ(make_plan(settings, {planned}).chain.stages.size(), 1U) << file;
    EXPECT_FALSE(make_plan(settings, {planned * 3 / 2}).stops_at) << file;
    ++loaded;
  }
  EXPECT_EQ(loaded, urls.size());
}

}  // namespace
}  // namespace bloomfront
