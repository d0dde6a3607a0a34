#include "filter/logs/url_reader.h"

#include <gtest/gtest.h>

#include <random>

#include "filter/url/url.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using Urls = std::vector<std::string>;
using Numbers = std::vector<std::uint64_t>;

struct ReadLog {
  Urls urls;
  Numbers lines;
  Numbers seconds;  // After 2024-03-05T10:00:00Z.
  Numbers bad;
  LogFormat format{};
  std::string doubt;
};

ReadLog read_log(std::string_view text, LogOptions options = {}) {
  const testing::TempDir dir;
  testing::write_file(dir / "log", text);
  options.read_times = true;
  UrlReader reader(dir / "log", options);
  ReadLog log;
  for (UrlBatch batch; reader.next(batch);) {
    for (const UrlRecord& record : batch.records) {
      log.urls.emplace_back(record.url);
      log.lines.push_back(record.line);
      if (record.time) {
        log.seconds.push_back(record.time->time_since_epoch().count() / 1000 - 1'709'632'800);
      }
    }
    for (const BadLine& bad : batch.bad) log.bad.push_back(bad.line);
  }
  log.format = reader.format();
  log.doubt = reader.doubt();
  return log;
}

::testing::AssertionResult refused(std::string_view text, std::string_view cure,
                                   const LogOptions& options = {}) {
  try {
    read_log(text, options);
  } catch (const std::exception& error) {
    if (std::string_view(error.what()).find(cure) != text.npos)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << error.what();
  }
  return ::testing::AssertionFailure() << "it was read";
}

TEST(UrlReader, ReadsListsAndTablesAsPeopleSaveThem) {
  for (const char* text : {
           "https://a.test/x,y#top\nhttps://b.test/2\n",
           "\xef\xbb\xbf# seeds\r\n\r\n  https://a.test/x,y#top \r\n\thttps://b.test/2",
           "My crawl, March\n\nURL\n\"https://a.test/x,y#top\"\n\"\"\nURL\n<https://b.test/2>\n",
           "```\nhttps://a.test/x,y#top\xc2\xa0\n'https://b.test/2'\n```\n",
           "- https://a.test/x,y#top\n- https://b.test/2\n",
           "https://a.test/x,y#top 200\nhttps://b.test/2 404\n",
           "https://a.test/x,y#top;200\nhttps://b.test/2;404\n",
           "https://a.test/x,y#top\tNews\nhttps://b.test/2\t\"Sport\n",
           "\"https://a.test/x,y#top\",News\nhttps://b.test/2,\"Sport, live\"\n",
           "sep=;\nurl\nhttps://a.test/x,y#top\nhttps://b.test/2\n",
           "sep=;\n1;https://a.test/x,y#top\n2;https://b.test/2\n",
           "url\nhttps://a.test/x,y#top\nhttps://b.test/2\n",
           "sep=;\nTitel;Adresse\nEins, zwei;https://a.test/x,y#top\n;\nDrei;https://b.test/2\n",
           ("Report,,\nSource,https://c.test/,\n,,\nid,Page URL,URL\n"
            "#N/A,,\"https://a.test/x,y#top\"\n# 2,,https://c.test/\n3,,https://b.test/2\n"),
           ("Referrer URL, Address\nhttps://c.test/, \"https://a.test/x,y#top\"\n"
            "-, https://b.test/2"),
           "\thttps://a.test/x,y#top\thttps://c.test/\n\thttps://b.test/2\t-\n",
           ("url,note\n\"https://a.test/x,y#top\",\"see\nhttps://c.test/,\"\"c\"\"\n#\"\n"
            "https://b.test/2,"),
           "url,note\n\"https://a.test/x,y#top\",\"never closed\nhttps://b.test/2,fine\n",
           "title\turl\n\"Open\thttps://a.test/x,y#top\nclosed\"\thttps://b.test/2\n",
       }) {
    const ReadLog log = read_log(text);
    EXPECT_EQ(log.urls, (Urls{"https://a.test/x,y#top", "https://b.test/2"})) << text;
    EXPECT_EQ(log.bad, Numbers{}) << text;
  }
}

TEST(UrlReader, SkipsNothingInAListThatMightBeAUrl) {
  EXPECT_EQ(read_log("a.test\nnot a url\nhttps://b.test/\nlink\n").lines, (Numbers{1, 2, 3, 4}));
}

TEST(UrlReader, SaysWhenAListMayBeATable) {
  const std::string text = "https://a.test/1,news\nhttps://a.test/2,sport\n";
  EXPECT_EQ(read_log(text).urls[0], "https://a.test/1,news");
  EXPECT_NE(read_log(text).doubt, "");
  EXPECT_EQ(read_log(text, {.format = LogFormat::kCsv}).urls[0], "https://a.test/1");
  EXPECT_EQ(read_log(text, {.column = "1"}).urls[0], "https://a.test/1");
}

TEST(UrlReader, SaysWhenATableMayBeAList) {
  const std::string text = "https://a.test/w_100,200\nhttps://a.test/w_50,404\n";
  EXPECT_EQ(read_log(text).urls[0], "https://a.test/w_100");
  EXPECT_NE(read_log(text).doubt, "");
  EXPECT_EQ(read_log(text, {.format = LogFormat::kList}).urls[0], "https://a.test/w_100,200");
  EXPECT_EQ(read_log("url,status\n" + text).doubt, "");
}

TEST(UrlReader, AsksForTheColumnWhereTwoWouldDo) {
  const std::string text = "source_url,target_url\nhttps://a.test/,https://b.test/\n";
  EXPECT_TRUE(refused(text, "--column"));
  EXPECT_TRUE(refused(text, "2 (target_url)", {.column = "to"}));
  EXPECT_EQ(read_log(text, {.column = "Target URL"}).urls, Urls{"https://b.test/"});
  EXPECT_EQ(read_log(text, {.column = "1"}).urls, Urls{"https://a.test/"});
}

TEST(UrlReader, FindsTheTimesOfATable) {
  EXPECT_EQ(read_log("2024-03-05T10:00:07Z,\"https://a.test/a,b\",200").seconds, Numbers{7});
  EXPECT_EQ(read_log("response_time,url,at\n12,https://a.test/,1709632807").seconds, Numbers{7});
  EXPECT_EQ(read_log("Date;Time;URL\n05.03.2024;10:00:07;https://a.test/").seconds, Numbers{7});
  EXPECT_TRUE(refused("time,url\n03/05/2024 10:00,https://a.test/", "log:2: the time"));
  EXPECT_TRUE(refused("time,url\n45356.41,https://a.test/", "log:2: the time"));
}

TEST(UrlReader, KeepsQuotedLineBreaksAcrossBlocks) {
  std::string text = "note,url\n";
  Urls expected;
  for (int i = 0; i < 40'000; ++i) {
    expected.push_back("https://a.test/\"" + std::to_string(i));
    text += "\"one\ntwo\nthree\",\"https://a.test/\"\"" + std::to_string(i) + "\"\n";
  }
  const ReadLog log = read_log(text);
  EXPECT_TRUE(log.urls == expected);
  EXPECT_EQ(log.lines.back(), 3 * 40'000U - 1);
}

TEST(UrlReader, ReadsJsonLines) {
  const ReadLog log = read_log(
      R"({"from":{"url":"https://c.test/"},"ts":1709632801,"url":"https:\/\/a.test\/?x=1\u0026y"})"
      "\n[1]\n"
      R"({"URL":"https://b.test/","ts":"2024-03-05T10:00:02Z"})"
      "\n"
      R"({"from":{"url":"https://c.test/"}})"
      "\n"
      R"({"ts":1709632803000,"url":"https://cut)");
  EXPECT_EQ(log.urls, (Urls{"https://a.test/?x=1&y", "https://b.test/"}));
  EXPECT_EQ(log.seconds, (Numbers{1, 2}));
  EXPECT_EQ(log.bad, (Numbers{2, 4, 5}));
  EXPECT_EQ(read_log(R"({"referer":"https://c.test/","req":{"url":"https://a.test/"}})").urls,
            Urls{"https://a.test/"});
  EXPECT_TRUE(refused("[\n{\n\"url\": \"https://a.test/\"\n}\n]\n", "jq"));
}

TEST(UrlReader, ReadsJsonAsProgramsWriteIt) {
  for (
      const char* text : {
          R"({"score": NaN, "id": 123456789012345678901234, "url": "https://a.test/"})",
          R"({"links": [{"url": "https://c.test/"}], "\u0075rl": "https://a.test/", "t": -Infinity})",
          "[\n{\"url\": \"https://a.test/\"},\n]",
          R"("https:\/\/a.test\/")",
      }) {
    const ReadLog log = read_log(text);
    EXPECT_EQ(log.urls, Urls{"https://a.test/"}) << text;
    EXPECT_EQ(log.bad, Numbers{}) << text;
  }
}

TEST(UrlReader, TakesNoUrlFromJsonThatWasCutOrRunTogether) {
  const std::string whole = R"({"ts":1,"req":{"n":[1,{}]},"url":"https://a.test/abc","s":{"a":1}})";
  std::string text = whole + '\n';
  for (std::size_t size = 1; size < whole.size(); ++size) {
    text += whole.substr(0, size) + '\n' + whole.substr(0, size) + whole + '\n';
  }
  const ReadLog log = read_log(text + whole + whole, {.format = LogFormat::kJsonLines});
  EXPECT_EQ(log.lines, Numbers{1});
  EXPECT_EQ(log.bad.size(), 2 * whole.size() - 1);
}

TEST(UrlReader, ReadsAccessLogs) {
  const std::string text =
      R"(192.0.2.7 - - [05/Mar/2024:11:00:09 +0100] "GET //x?q=\"\xc3\xa9\" HTTP/1.1" 200 - "https://c.test/" "ua)"
      "\n"
      R"(b.test:443 192.0.2.7 - al [05/Mar/2024:10:00:01 +0000] "POST /b HTTP/1.1" 200 5)"
      "\n"
      R"(192.0.2.7 - - [05/Mar/2024:10:00:02 +0000] "-" 408 - "https://c.test/" "ua")"
      "\n"
      R"(192.0.2.7 - - [05/Mar/2024:10:00:03 +0000] "GET /cu)";
  const ReadLog log = read_log(text, {.base = "https://a.test/"});
  EXPECT_EQ(log.urls, (Urls{"https://a.test//x?q=\"%C3%A9\"", "https://b.test:443/b"}));
  EXPECT_EQ(log.seconds, (Numbers{9, 1}));
  EXPECT_EQ(log.bad, (Numbers{3, 4}));
  EXPECT_TRUE(refused(text, "--base"));
  EXPECT_TRUE(refused(text, "--base", {.base = "a.test"}));
}

const std::vector<std::pair<LogFormat, std::string>>& crawler_logs() {
  static const std::vector<std::pair<LogFormat, std::string>> logs{
      {LogFormat::kHeritrix,
       "2024-03-05T10:00:05.250Z -9998          - https://a.test/a L https://c.test/ text/html "
       "#007 20240305100000100+120 - - - {\"a\":1}\n"},
      {LogFormat::kHeritrix,
       "2024-03-05T10:00:05.250Z     1         60 https://a.test/a P - text/dns #001 "
       "20240305100000100;120 sha1:AAAA - -\n"},
      {LogFormat::kCdx,
       " CDX N b a m s k r M S V g\ntest,a)/a 20240305100005 https://a.test/a text/html 200 A - - "
       "512 0 a.warc.gz\n"},
      {LogFormat::kCdx, "CDX a N m b s\nhttps://a.test/a test,a)/a text/html 20240305100005 200\n"},
      {LogFormat::kCdx, "test,a)/a 20240305100005 https://a.test/a text/html 200 A 512\n"},
      {LogFormat::kCdxj,
       "test,a)/a 20240305100005 {\"mime\": \"a b\", \"url\": \"https://a.test/a\"}\n"},
      {LogFormat::kScrapy,
       "2024-03-05 10:00:00 [scrapy.extensions.logstats] INFO: Crawled 40 pages (at 4 pages/min)\n"
       "2024-03-05 10:00:01 [scrapy.redirect] DEBUG: Redirecting (301) to <GET https://c.test/>\n"
       "2024-03-05 10:00:05 [scrapy.core.engine] DEBUG: Crawled (200) <POST https://a.test/a> "
       "(referer: https://c.test/) ['cached']\n{'url': 'https://c.test/',\n 'n': 1}\n"},
      {LogFormat::kSquid,
       "1709632805.250    120 192.0.2.7 TCP_MISS/200 512 GET https://a.test/a - "
       "HIER_DIRECT/192.0.2.80 text/html\n"},
  };
  return logs;
}

TEST(UrlReader, TellsTheLogsOfCrawlersApart) {
  for (const auto& [format, text] : crawler_logs()) {
    for (const ReadLog& log : {read_log(text), read_log(text, {.format = format})}) {
      EXPECT_EQ(log.format, format) << text;
      EXPECT_EQ(log.urls, Urls{"https://a.test/a"}) << text;
      EXPECT_EQ(log.seconds, Numbers{5}) << text;
    }
  }
}

TEST(UrlReader, TakesNoUrlFromALastLineThatWasCutInsideIt) {
  for (const auto& [format, text] : crawler_logs()) {
    const std::size_t end = text.find("https://a.test/a") + 12;
    const std::size_t begin = text.rfind('\n', end) + 1;
    const ReadLog log = read_log(text + text.substr(begin, end - begin));
    EXPECT_EQ(log.urls, Urls{"https://a.test/a"}) << text;
    EXPECT_EQ(log.bad.size(), 1U) << text;
  }
}

TEST(UrlReader, SaysWhatSquidAndScrapyLeaveOut) {
  const ReadLog squid = read_log(
      "1709632805.250  9 192.0.2.7 TCP_TUNNEL/200 512 CONNECT a.test:443 - HIER_DIRECT/- -\n"
      "1709632805.250  9 192.0.2.7 TCP_MISS/200 512 GET http://a.test/s? - HIER_DIRECT/- -\n");
  std::string scratch;
  EXPECT_FALSE(parse_url(squid.urls.at(0), scratch));
  EXPECT_NE(squid.doubt.find("strip_query_terms"), std::string::npos);
  const ReadLog scrapy = read_log(
      "2024-03-05 10:00:00 [scrapy.retry] DEBUG: Retrying <GET https://a.test/> (failed 1 times)\n"
      "2024-03-05 10:00:00 [scrapy.dupefilters] DEBUG: Filtered duplicate request: <GET "
      "https://a.test/>\n");
  EXPECT_EQ(scrapy.urls, Urls{});
  EXPECT_NE(scrapy.doubt.find("LOG_LEVEL"), std::string::npos);
  EXPECT_EQ(read_log("[spider 1] Crawled (404) <GET https://a.test/> (referer: None)").urls,
            Urls{"https://a.test/"});
}

TEST(UrlReader, SurvivesMangledLinesInEveryFormat) {
  std::mt19937 random(2);
  for (const auto& [format, text] : crawler_logs()) {
    std::string mangled = text;
    for (int i = 0; i < 500; ++i) {
      std::string line = text.substr(0, random() % text.size());
      if (!line.empty()) line[random() % line.size()] = " \"\t,[]\\"[random() % 7];
      if (line.find("CDX") == line.npos) mangled += line + "\n";
    }
    EXPECT_EQ(read_log(mangled, {.format = format}).urls.at(0), "https://a.test/a");
  }
}

}  // namespace
}  // namespace bloomfront
