#include <gmock/gmock.h>

#include "tests/support/crawl_output.h"
#include "tests/support/process.h"

namespace bloomfront::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class ReplayCommand : public ::testing::Test {
 protected:
  Finished replay(const Words& words, const std::string& input = "") {
    return run(Words{bloomfront_program(), "replay"} + words, {dir_.path(), input});
  }
  void write_urls(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += "https://a.test/" + std::to_string(i) + '\n';
    write_file(dir_ / "log", text);
  }

  TempDir dir_;
};

TEST_F(ReplayCommand, CountsLogsOfSeveralFormatsAsOne) {
  write_file(dir_ / "access.gz",
             gzip_of("192.0.2.7 - - [05/Mar/2024:11:00:00 +0100] \"GET /a HTTP/1.1\" 200 5\n"));
  const std::string table = "Export\nid;URL\n1;https://a.test/a#top\n2;https://a.test/b\n3;nil\n";
  const Finished done = replay({"access.gz", "-", "--base", "https://a.test", "--json"}, table);
  ASSERT_EQ(done.status, 0) << done.err;
  const std::map<std::string, std::uint64_t> expected{
      {"lines", 6},    {"urls", 3},        {"invalid", 1},      {"distinct", 2},
      {"admitted", 2}, {"false_drops", 0}, {"false_admits", 0}, {"stages", 1}};
  for (const auto& [key, count] : expected) EXPECT_EQ(json_count(done.out, key), count) << key;
  EXPECT_EQ(json_text(done.out, "format"), "access");

  const Finished baseless = replay({"access.gz"});
  EXPECT_EQ(baseless.status, 2);
  EXPECT_THAT(baseless.err, HasSubstr("--base"));
}

TEST_F(ReplayCommand, GivesNoResultForACutArchiveAndFailsOnALogWithoutUrls) {
  const std::string archive = gzip_of("https://a.test/\n");
  const Finished cut = replay({"--json"}, archive.substr(0, archive.size() - 1));
  EXPECT_EQ(cut.status, 1);
  EXPECT_EQ(cut.out, "");
  EXPECT_EQ(replay({}, "some\nwords\n").status, 1);
  EXPECT_EQ(replay({}, "").status, 0);
}

TEST_F(ReplayCommand, PointsFromACrawlsFolderOrArchiveToItsLog) {
  write_file(dir_ / "pages.gz", gzip_of("WARC/1.1\r\nWARC-Target-URI: https://a.test/\r\n"));
  for (const char* mistake : {"pages.gz", "."}) {
    const Finished refused = replay({mistake});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("crawl.jsonl"));
  }
}

TEST_F(ReplayCommand, ComparesConfigsAndChecksTheirDrops) {
  write_urls(20'000);
  write_file(dir_ / "tight.ini", "[filter]\ncapacity = 20k\n");
  write_file(dir_ / "loose.ini", "[filter]\ncapacity = 1k\nerror-rate = 5%\n");
  EXPECT_EQ(replay({"log", "--config", "tight.ini", "--max-false-drops", "0"}).status, 0);
  const Finished both =
      replay({"log", "--config", "tight.ini", "--config", "loose.ini", "--max-false-drops", "0"});
  EXPECT_EQ(both.status, 1);
  EXPECT_THAT(both.out, ::testing::ContainsRegex("tight.ini +loose.ini"));
  EXPECT_THAT(both.out, ::testing::ContainsRegex("log:[0-9]+ +https://a.test/"));
  EXPECT_THAT(both.err, HasSubstr("loose.ini"));
}

TEST_F(ReplayCommand, ShowsTheSameDropsFromFilesAndPipesAsDedupMakes) {
  write_urls(3000);
  const std::string log = read_file(dir_ / "log");
  const std::size_t half = log.find("https://a.test/2600\n");
  write_file(dir_ / "first.gz", gzip_of(log.substr(0, half)));
  write_file(dir_ / "second", log.substr(half));
  const Words settings{"--filter.capacity", "3k", "--filter.error-rate", "2%",
                       "--filter.seed",     "1"};
  const std::string kept =
      run(Words{bloomfront_program(), "dedup", "log"} + settings, {dir_.path()}).out;
  for (const std::string second : {"second", "-"}) {
    const std::string report = replay(Words{"first.gz", second} + settings, log.substr(half)).out;
    int shown_of_second = 0;
    for (int i = 0, shown = 0; i < 3000 && shown < 10; ++i) {
      const std::string line = "https://a.test/" + std::to_string(i) + '\n';
      if (kept.find(line) != std::string::npos) continue;
      const std::string place = i < 2600 ? "first.gz:" + std::to_string(i + 1)
                                         : "(second|input):" + std::to_string(i - 2599);
      EXPECT_THAT(report, ::testing::ContainsRegex((place + " +").append(line)));
      ++shown;
      shown_of_second += i >= 2600 ? 1 : 0;
    }
    EXPECT_GT(shown_of_second, 0);
  }
}

TEST_F(ReplayCommand, KeepsTheTextOfALogAsTextOnTerminalAndPage) {
  const Finished done =
      replay({"--report", "r.html"}, "https://a.test/?a&amp=1\n<img src=x>\x1b]0;title\a\n");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, HasSubstr("<img src=x>\\x1b]0;title\\x07"));

  const Finished browser = run(
      {"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + (dir_ / "profile").string(),
       "--dump-dom", "file://" + (dir_ / "r.html").string()});
  EXPECT_THAT(browser.out, HasSubstr("&lt;img src=x&gt;"));
  EXPECT_THAT(browser.out, HasSubstr("<polyline"));
  for (const char* unwanted : {"<img", "<script", "<link", "href=", "nan", "inf,"}) {
    EXPECT_THAT(browser.out, Not(HasSubstr(unwanted)));
  }
}

TEST_F(ReplayCommand, DoesNotWriteItsPageOverALog) {
  write_urls(2);
  EXPECT_EQ(replay({"--report", "log", "log"}).status, 2);
  EXPECT_EQ(read_file(dir_ / "log"), "https://a.test/0\nhttps://a.test/1\n");
  EXPECT_EQ(replay({"--report", "no/such/r.html", "log"}).out, "");
}

}  // namespace
}  // namespace bloomfront::testing
