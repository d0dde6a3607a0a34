#include "filter/logs/line_reader.h"

#include <gtest/gtest.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <random>
#include <thread>

#include "filter/logs/csv.h"
#include "filter/logs/log_time.h"
#include "filter/logs/text.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using Lines = std::vector<std::string>;

Lines lines_at(const std::string& path, LineOptions options = {}) {
  LineReader reader(path, options);
  Lines lines;
  for (LineBlock block; reader.next(block);) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      EXPECT_EQ(block.number(i), lines.size() + 1);
      lines.emplace_back(block.overlong() ? "OVERLONG" : block.line(i));
    }
  }
  return lines;
}

Lines lines_of(std::string_view bytes, LineOptions options = {}, const char* name = "log") {
  const testing::TempDir dir;
  testing::write_file(dir / name, bytes);
  return lines_at(dir / name, options);
}

// Each byte arrives in a read of its own.
Lines lines_of_trickle(std::string_view bytes) {
  std::array<int, 2> ends{};
  EXPECT_EQ(::pipe(ends.data()), 0);
  std::jthread writer([&] {
    for (const char byte : bytes) {
      EXPECT_EQ(::write(ends[1], &byte, 1), 1);
      for (int unread = 1; unread > 0; std::this_thread::yield()) {
        ::ioctl(ends[0], FIONREAD, &unread);
      }
    }
    ::close(ends[1]);
  });
  Lines lines = lines_at("/dev/fd/" + std::to_string(ends[0]));
  writer.join();
  ::close(ends[0]);
  return lines;
}

std::string packed(const std::string& program, std::string_view text) {
  const testing::TempDir dir;
  testing::write_file(dir / "text", text);
  const std::string command =
      program + " -c " + (dir / "text").string() + " >" + (dir / "packed").string();
  EXPECT_EQ(std::system(command.c_str()), 0);
  return testing::read_file(dir / "packed");
}

TEST(LineReader, ReadsEveryLineEndAndDropsTheByteOrderMark) {
  const std::string text = "\xef\xbb\xbfone\r\ntwo\n\nthree\rfour";
  const Lines expected{"one", "two", "", "three", "four"};
  EXPECT_EQ(lines_of(text), expected);
  EXPECT_EQ(lines_of_trickle(text), expected);
  EXPECT_EQ(lines_of(""), Lines{});
}

TEST(LineReader, KeepsALoneCarriageReturnWhereTextIsWantedAsWritten) {
  const LineOptions written{.text = LineOptions::Text::kWritten};
  EXPECT_EQ(lines_of("a\rb\nc\n", written), (Lines{"a\rb", "c"}));
  EXPECT_EQ(lines_of("a\rb\r", written), (Lines{"a", "b"}));
  EXPECT_EQ(lines_of("\xff\xfe\rb", {.text = LineOptions::Text::kBytes}), Lines{"\xff\xfe\rb"});
}

TEST(LineReader, GivesBackRandomLinesAcrossBlocks) {
  std::mt19937 random(1);
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    Lines expected;
    std::string text;
    while (text.size() < 6'000'000) {
      const std::size_t length = random() % (random() % 500 == 0 ? 1'500'000 : 200);
      const std::string line(length, static_cast<char>('a' + random() % 26));
      expected.push_back(length > 1'000'000 ? "OVERLONG" : line);
      text.append(line).append(end);
    }
    EXPECT_TRUE(lines_of(text) == expected);
  }
}

TEST(LineReader, CountsAnOverlongLastLine) {
  EXPECT_EQ(lines_of("a\n" + std::string(1'000'001, 'x')), (Lines{"a", "OVERLONG"}));
  EXPECT_EQ(lines_of(std::string(1'000'000, 'x') + "\n")[0].size(), 1'000'000U);
}

TEST(LineReader, UnpacksJoinedArchivesHoweverTheyArrive) {
  for (const char* program : {"gzip", "zstd -q"}) {
    const std::string joined =
        packed(program, "one\ntw") + packed(program, "") + packed(program, "o\nthree\n");
    EXPECT_EQ(lines_of(joined), (Lines{"one", "two", "three"})) << program;
    EXPECT_EQ(lines_of_trickle(joined), (Lines{"one", "two", "three"})) << program;
    EXPECT_EQ(lines_of(packed(program, std::string(3'000'000, '\n'))).size(), 3'000'000U);
  }
}

TEST(LineReader, NeverTakesACutOrDamagedArchiveForAShorterOne) {
  for (const auto& [program, name] : {std::pair{"gzip", "a.gz"}, {"zstd -q", "a.zst"}}) {
    const std::string member = packed(program, "https://example.org/one\n");
    const std::string whole = member + member;
    const Lines expected = lines_of(whole);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      if (at != member.size()) {
        EXPECT_THROW(lines_of(whole.substr(0, at), {}, name), std::runtime_error) << name << at;
      }
      std::string flipped = whole;
      flipped[at] ^= 4;
      try {
        EXPECT_EQ(lines_of(flipped, {}, name), expected) << name << at;
      } catch (const std::runtime_error& error) {
        EXPECT_NE(std::string_view(error.what()).find(name), std::string_view::npos);
      }
    }
  }
}

TEST(LineReader, RefusesWhatIsNotUtf8Text) {
  EXPECT_THROW(lines_of(std::string("\xff\xfeh\0\n\0", 6)), std::runtime_error);
  EXPECT_THROW(lines_of("PK\x03\x04sheet"), std::runtime_error);
  EXPECT_THROW(lines_at("/"), std::runtime_error);
}

TEST(CsvRow, FollowsRfc4180AndForgivesStrayQuotes) {
  using Fields = std::vector<std::string_view>;
  CsvRow row;
  EXPECT_TRUE(row.split(R"(a, "b,""c""" ,,5" disk,)", ','));
  EXPECT_EQ(row.fields(), (Fields{"a", "b,\"c\"", "", "5\" disk", ""}));
  EXPECT_FALSE(row.split("a;\"b", ';'));
  EXPECT_TRUE(row.split("a;\"b\nc\"", ';'));
  EXPECT_EQ(row[1], "b\nc");
  EXPECT_TRUE(row.split("\"Hi\" there\tb", '\t'));
  EXPECT_EQ(row.fields(), (Fields{"\"Hi\" there", "b"}));
  EXPECT_FALSE(row.well_quoted());
}

TEST(Visible, EscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(visible("é\x1b[2J\r\xc2\x9b\xff"), "é\\x1b[2J\\x0d\\xc2\\x9b\\xff");
}

TEST(LogTime, ReadsEverySpellingOfOneMoment) {
  const LogTime moment{std::chrono::seconds(1'709'632'800)};
  for (const char* text :
       {"2024-03-05T10:00:00Z", "2024-03-05 10:00", "2024/3/5 10:00:00 UTC", "2024-03-05t10:00:00z",
        "2024-03-05T15:30:00+05:30", "2024-03-05T05:00:00.000-0500", "05/Mar/2024:11:00:00 +0100",
        "Tue, 05 Mar 2024 10:00:00 GMT", "March 5, 2024 10:00 AM", "5.3.2024 10:00",
        "20240305100000", "20240305100000000", "20240305T100000Z", "1709632800", "1709632800.0",
        "1709632800000", "1709632800000000", "1709632800000000000"}) {
    EXPECT_EQ(parse_log_time(text), moment) << text;
  }
  EXPECT_EQ(parse_log_time("2024-03-05 10:00:00,25"), moment + std::chrono::milliseconds(250));
  EXPECT_EQ(parse_log_time("1709632800.250"), moment + std::chrono::milliseconds(250));
  for (const char* text : {"", "-", "-5", "nan", "01/02/2024", "2024-02-30", "2024-03-05 10:61",
                           "2024-03-05 10:00 EST", "10:00:00", "192.0.2.7", "1e99"}) {
    EXPECT_EQ(parse_log_time(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace bloomfront
