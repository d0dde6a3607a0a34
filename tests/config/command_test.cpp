#include "config/command.h"

#include <gmock/gmock.h>

#include <cmath>

#include "config/json_writer.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Command sample_command() {
  return {.name = "sample",
          .operands = {"FILE [FILE]", 1, 2},
          .flags = {{"output", "FILE", "", false, 'o'}, {"workers", "N", ""}, {"raw", "", ""}},
          .sections = {"filter", "url"},
          .json = true};
}

std::string usage_error(const std::vector<std::string>& words) {
  try {
    (void)Arguments(sample_command(), words).count("workers", 1, 64);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Arguments, MixFlagsSettingsAndOperands) {
  const Arguments arguments(sample_command(), {"-", "-o", "out", "--Filter.Error_Rate=1%", "--raw",
                                               "--workers", "1k", "--", "--json"});
  EXPECT_THAT(arguments.operands(), ElementsAre("-", "--json"));
  EXPECT_EQ(arguments.text("output"), "out");
  EXPECT_EQ(arguments.count("workers"), 1000U);
  EXPECT_TRUE(arguments.has("raw"));
  EXPECT_FALSE(arguments.json());
  EXPECT_DOUBLE_EQ(arguments.settings().filter.error_rate, 0.01);
}

TEST(Arguments, ATrueOrFalseSettingMayStandAlone) {
  const auto sorts = [](const std::vector<std::string>& words) {
    return Arguments(sample_command(), words).settings().url.sort_query;
  };
  EXPECT_TRUE(sorts({"a", "--url.sort-query"}));
  EXPECT_TRUE(sorts({"--url.sort-query", "urls.txt"}));
  EXPECT_FALSE(sorts({"--url.sort-query", "no", "a"}));
  EXPECT_THAT(usage_error({"a", "--url.sort-query", "flase"}), HasSubstr("write true or false"));
}

TEST(Arguments, MistakesAreNamed) {
  EXPECT_THAT(usage_error({"a", "--wokers", "2"}), HasSubstr("did you mean --workers?"));
  EXPECT_THAT(usage_error({"a", "--capacity=2"}), HasSubstr("did you mean --filter.capacity?"));
  EXPECT_THAT(usage_error({"a", "--work", "2"}), HasSubstr("unknown flag --work"));
  EXPECT_THAT(usage_error({"a", "--fetch.retries", "2"}), HasSubstr("no effect on this command"));
  EXPECT_THAT(usage_error({"a", "--output", "--workers=2"}), HasSubstr("--output needs a value"));
  EXPECT_THAT(usage_error({"a", "--output"}), HasSubstr("--output"));
  EXPECT_THAT(usage_error({"a", "-o", "b", "-o", "c"}), HasSubstr("given twice"));
  EXPECT_THAT(usage_error({"a", "--workers", "0"}), HasSubstr("at least 1"));
  EXPECT_THAT(usage_error({"a", "--filter.error-rate", "-0.1"}), HasSubstr("1e-15 to 0.5"));
  EXPECT_THAT(usage_error({}), HasSubstr("needs FILE"));
  EXPECT_THAT(usage_error({"a", "b", "c"}), HasSubstr("unexpected \"c\""));
}

TEST(Arguments, AlternativesKeepTheFilesApart) {
  const testing::TempDir folder;
  testing::write_file(folder / "a.ini", "[filter]\ncapacity = 7\n[fetch]\nretries = 1");
  testing::write_file(folder / "b.ini", "[filter]\ngrowth = 3");
  const std::vector<Configuration> each =
      Arguments(sample_command(), {"x", "--config", folder / "a.ini", "--config", folder / "b.ini",
                                   "--filter.seed", "9"})
          .alternatives();
  ASSERT_EQ(each.size(), 2U);
  EXPECT_EQ(each[0].settings().filter, (FilterOptions{.capacity = 7, .seed = 9}));
  EXPECT_EQ(each[1].settings().filter, (FilterOptions{.growth = 3, .seed = 9}));
  EXPECT_EQ(each[1].name(), folder / "b.ini");
}

TEST(Json, AnyBytesMakeValidText) {
  EXPECT_EQ(JsonObject().add("a\"", std::string("\\\n\0\u00e9\xff\xe2\x82", 8)).str(),
            "{\"a\\\"\":\"\\\\\\u000a\\u0000\u00e9\ufffd\ufffd\"}");
  EXPECT_EQ(
      JsonObject()
          .add("n", UINT64_MAX)
          .add("t", true)
          .add("s", "x")
          .add("r", 1e-9)
          .add("nan", NAN)
          .add("none", std::optional<int>())
          .add("list", std::vector{JsonObject(), JsonObject()})
          .str(),
      R"({"n":18446744073709551615,"t":true,"s":"x","r":1e-09,"nan":null,"none":null,"list":[{},{}]})");
}

}  // namespace
}  // namespace bloomfront
