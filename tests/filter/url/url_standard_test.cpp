// The web-platform-tests cases for the URL Standard.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "filter/url/host.h"
#include "filter/url/url.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

TEST(UrlStandard, EveryHttpCaseAndEveryFailureCasePasses) {
  const auto path = testing::public_data("url-standard/urltestdata.json");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  int accepted = 0;
  int refused = 0;
  for (const auto& row : nlohmann::json::parse(testing::read_file(path))) {
    if (!row.is_object()) continue;
    SCOPED_TRACE(row.dump());
    const auto field = [&](const char* name) { return row.at(name).get<std::string>(); };
    const std::string input = field("input");
    const std::string base_text = row["base"].is_null() ? "" : field("base");
    std::string base_scratch;
    std::string scratch;
    const auto base = parse_url(base_text, base_scratch);
    const auto url = base ? resolve_url(input, *base, scratch) : parse_url(input, scratch);
    if (row.contains("failure") ||
        (field("protocol") != "http:" && field("protocol") != "https:")) {
      EXPECT_FALSE(url.has_value());
      refused += row.contains("failure") ? 1 : 0;
      continue;
    }
    ASSERT_TRUE(url.has_value());
    EXPECT_EQ(url->text, field("href").substr(0, field("href").find('#')));
    EXPECT_EQ(url->host(), field("hostname"));
    EXPECT_EQ(url->host_and_port(), field("host"));
    EXPECT_EQ(url->path(), field("pathname"));
    EXPECT_EQ(url->query() == "?" ? "" : url->query(), field("search"));
    ++accepted;
  }
  EXPECT_EQ(accepted, 247);
  EXPECT_EQ(refused, 267);
}

TEST(UrlStandard, InternationalHostsPassButForThoseThatIcuMapsDifferently) {
  const auto path = testing::public_data("url-standard/toascii.json");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  // ICU 72 has the tables and rules of Unicode 15.0; the cases follow later versions.
  const std::set<std::string> differing = {"look\u180Eout.net", "look\u206Bout.net", "\u04C0.com",
                                           "\U0002F868.com",    "\u2183.com",        "\u1E9E.com",
                                           "\u1E9E.foo.com"};
  int checked = 0;
  for (const auto& row : nlohmann::json::parse(testing::read_file(path))) {
    if (!row.is_object() || differing.contains(row["input"].get<std::string>())) continue;
    EXPECT_EQ(canonical_host(row["input"].get<std::string>()).value_or("refused"),
              row["output"].is_null() ? "refused" : row["output"].get<std::string>())
        << row.dump(-1, ' ', true);
    ++checked;
  }
  EXPECT_EQ(checked + differing.size(), 87U);
}

}  // namespace
}  // namespace bloomfront
