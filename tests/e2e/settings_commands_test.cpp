// The program's frame, and the commands about settings.
#include <cmath>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

using SettingsCommands = CrawlFixture;

Finished run_bloomfront(const Words& words) { return run(Words{bloomfront_program()} + words); }

double predicted_drops(const std::string& json) {
  const std::string key = "\"predicted_false_drops\":";
  return std::stod(json.substr(json.find(key) + key.size()));
}

TEST_F(SettingsCommands, MistakesGiveOneLineAndStatusTwo) {
  expect_one_line(run_bloomfront({"crwal"}), 2, "did you mean crawl?");
  expect_one_line(run_bloomfront({"blocklist"}), 2, "build or check");
  expect_one_line(run_bloomfront({"plan"}), 2, "--urls");
  expect_one_line(run_bloomfront({"plan", "--urls", "many\nlines"}), 2, "whole number");
  expect_one_line(run_bloomfront({"plan", "--urls", "1e9", "--memory", "1MB"}), 2, "would fit");
  expect_one_line(run_bloomfront({"config", "--max-pages", "1"}), 2, "--scope.max-pages?");
}

TEST_F(SettingsCommands, OutputThatCannotBeWrittenIsAFailure) {
  expect_one_line(run({"sh", "-c", "\"$0\" plan --urls 5 >/dev/full", bloomfront_program()}), 1,
                  "No space left");
}

TEST_F(SettingsCommands, HelpShowsExamplesAndOnlyTheSettingsThatApply) {
  EXPECT_THAT(run_bloomfront({"--version"}).out, ContainsRegex("^bloomfront [0-9.]+\n$"));
  EXPECT_THAT(run_bloomfront({"--help"}).out,
              AllOf(HasSubstr("\n  crawl "), HasSubstr("\n  plan ")));
  EXPECT_THAT(run_bloomfront({"help", "dedup"}).out,
              AllOf(HasSubstr("Examples:"), HasSubstr("--filter.capacity"),
                    ::testing::Not(HasSubstr("--fetch."))));
}

TEST_F(SettingsCommands, AFlagBeatsTheFileInACrawl_C38) {
  const MockServer server(numbered_site(10));
  write_file(scratch / "crawl.ini", "[scope]\nmax-pages = 100\n");
  const Words settings{"--config", scratch / "crawl.ini", "--scope.max-pages", "1"};
  EXPECT_EQ(json_count(crawl(settings + Words{server.url("/0")}).out, "fetched"), 1U);
  EXPECT_THAT(run_bloomfront(Words{"config"} + settings).out,
              ContainsRegex("max-pages = 1 +# flag"));
}

TEST_F(SettingsCommands, AHostSectionWrittenAsAUrlApplies_C37) {
  const MockServer server(numbered_site(4));
  write_file(scratch / "crawl.ini",
             "[host " + server.url("/") + "]\ndelay = 50ms\nconnections = 1\n");
  crawl({server.url("/0"), "--config", scratch / "crawl.ini"});
  expect_whole_site(server, 4);
  expect_delay_kept(server.requests(), std::chrono::milliseconds(50));
}

TEST_F(SettingsCommands, KeygenKeepsTheSecretAndOverwritesNothing) {
  ASSERT_EQ(run_bloomfront({"keygen", scratch / "node"}).status, 0);
  EXPECT_EQ(status(scratch / "node.key").permissions(), std::filesystem::perms{0600});
  const std::string key = read_file(scratch / "node.key");
  expect_one_line(run_bloomfront({"keygen", scratch / "node.key"}), 2, "exists already");
  EXPECT_EQ(read_file(scratch / "node.key"), key);
}

TEST_F(SettingsCommands, PlanPredictsReplayFromNoGrowthToAThousandFold) {
  std::string log;
  for (int i = 0; i < 400'000; ++i) log += "http://h.test/" + std::to_string(i % 300'000) + '\n';
  write_file(scratch / "log", log);
  for (const char* layout : {"blocked", "classic"}) {
    for (const char* capacity : {"300k", "30k", "3k", "300"}) {
      const Words words{scratch / "log",     "--json", "--filter.layout",     layout,
                        "--filter.capacity", capacity, "--filter.error-rate", "1%",
                        "--filter.seed",     "1"};
      SCOPED_TRACE(std::string(layout) + ' ' + capacity);
      const std::string plan = run_bloomfront(Words{"plan"} + words).out;
      const std::string replay = run_bloomfront(Words{"replay"} + words).out;
      const double bytes = json_count(replay, "filter_bytes");
      const double drops = predicted_drops(plan);
      EXPECT_EQ(json_count(plan, "urls"), 300'000U);
      EXPECT_NEAR(json_count(plan, "filter_bytes"), bytes, bytes * 0.05);
      // A repeat that comes after a fold gives a refused URL a second chance.
      EXPECT_NEAR(json_count(replay, "false_drops") + json_count(replay, "admitted_late"), drops,
                  4 * std::sqrt(drops));
    }
  }
}

TEST_F(SettingsCommands, APlanFromALogKeepsItsReplayWithinTheBudget) {
  std::string log;
  for (int i = 0; i < 60'000; ++i) {
    log += (i % 4 == 0 ? "http://h.test/news/" : "http://h.test/page/") +
           std::to_string(100'000 + i % 40'000) + "?sid=" + std::to_string(100'000 + i) + '\n';
  }
  write_file(scratch / "log", log);
  const Words plan{"plan",    scratch / "log",      "--memory", "400kB",
                   "--write", scratch / "plan.ini", "--json"};
  const Words rules{"--url.drop-param", "sid", "--expiry.rule", "1h /news/"};
  const std::string planned = run_bloomfront(plan + rules).out;
  EXPECT_EQ(json_count(planned, "urls"), 40'000U);
  EXPECT_EQ(json_count(planned, "expiring"), 10'000U);

  const std::string replay =
      run_bloomfront({"replay", scratch / "log", "--config", scratch / "plan.ini", "--json"}).out;
  EXPECT_EQ(json_count(replay, "distinct"), 40'000U);
  EXPECT_EQ(json_count(replay, "filter_bytes"), json_count(planned, "filter_bytes"));
  EXPECT_LE(json_count(replay, "peak_filter_bytes"), 400'000U);

  EXPECT_EQ(run_bloomfront(plan + rules).status, 0);
  EXPECT_THAT(run_bloomfront(plan).err, HasSubstr("left alone"));
}

}  // namespace
}  // namespace bloomfront::testing
