#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <set>

#include "tests/support/crawl_output.h"
#include "tests/support/process.h"

namespace bloomfront::testing {
namespace {

using ::testing::HasSubstr;

class Dedup : public ::testing::Test {
 protected:
  Finished dedup(const Words& words, const std::string& input = "") {
    return run(Words{bloomfront_program(), "dedup"} + words, {dir_.path(), input});
  }
  // "$0" is the program.
  Finished shell(const std::string& line) {
    return run({"bash", "-o", "pipefail", "-c", line, bloomfront_program()}, {dir_.path()});
  }
  // A named pipe that stays open until the test ends.
  int open_feed() {
    EXPECT_EQ(::mkfifo((dir_ / "feed").c_str(), 0600), 0);
    return feed_ = ::open((dir_ / "feed").c_str(), O_RDWR | O_CLOEXEC);
  }
  void feed(std::string_view text) const {
    EXPECT_EQ(::write(feed_, text.data(), text.size()), static_cast<ssize_t>(text.size()));
  }
  void TearDown() override {
    if (feed_ >= 0) ::close(feed_);
  }

  static std::string numbered_lines(int from, int to) {
    std::string text;
    for (int i = from; i < to; ++i) text += "https://a.test/" + std::to_string(i) + '\n';
    return text;
  }

  TempDir dir_;
  int feed_ = -1;
};

TEST_F(Dedup, PrintsFirstSeenLinesInEachMode) {
  const std::string input =
      "HTTP://A.test:80/%7eu#top\r\nhttp://a.test/~u\nno url\n\nno url\r\nNo url\nhttp://b.test";
  EXPECT_EQ(dedup({}, input).out, "HTTP://A.test:80/%7eu#top\r\nno url\n\nNo url\nhttp://b.test\n");
  EXPECT_EQ(dedup({"--canonical"}, input).out,
            "http://a.test/%7eu\nno url\n\nNo url\nhttp://b.test/\n");
  EXPECT_EQ(dedup({"--raw"}, input + "\nNo url").out, input + '\n');
  EXPECT_EQ(dedup({"--raw", "--canonical"}).status, 2);
}

TEST_F(Dedup, AppliesUrlRulesToTheKeyAlone_C8) {
  const std::string input = "http://a.test/s?b=2&a=1\nhttp://a.test/s?a=1&b=2\n";
  EXPECT_EQ(dedup({}, input).out, input);
  EXPECT_EQ(dedup({"--canonical", "--url.sort-query", "true"}, input).out,
            "http://a.test/s?b=2&a=1\n");
}

TEST_F(Dedup, AgreesWithAnExactSetOverFilesArchivesAndPipes) {
  std::mt19937 random(6);
  std::set<std::string> seen;
  std::string expected;
  std::vector<std::string> parts(3);
  for (std::string& part : parts) {
    for (int i = 0; i < 60'000; ++i) {
      std::string line = "https://a.test/" + std::to_string(random() % 100'000) + '\n';
      if (i == 777) line = std::string(3'000'000, 'x') + '\n';
      part += line;
      if (seen.insert(line).second) expected += line;
    }
  }
  write_file(dir_ / "a", parts[0]);
  write_file(dir_ / "b.gz", gzip_of(parts[1]));
  write_file(dir_ / "c", parts[2]);
  EXPECT_TRUE(dedup({"a", "b.gz", "c"}).out == expected);
  EXPECT_TRUE(shell("cat c | $0 dedup --filter.capacity 100 a b.gz -").out == expected);
}

TEST_F(Dedup, RebuildsItsFilterAsItFillsAndStopsOnlyAtItsMemoryLimit) {
  const std::string lines = numbered_lines(0, 900'000);
  // The first lines are mostly repeats, so the first estimate is too low.
  const std::string start = numbered_lines(0, 200'000);
  write_file(dir_ / "a", start + start + start + lines + start);
  EXPECT_TRUE(dedup({"a"}).out == lines);
  EXPECT_TRUE(shell("cat a | $0 dedup --raw --filter.max-memory 5.5MB").out == lines);
  const Finished full = dedup({"a", "--filter.max-memory", "4MB"});
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("filter.max-memory"));
  EXPECT_TRUE(lines.starts_with(full.out));
}

TEST_F(Dedup, FindsTheFewNewLinesOfARepetitiveLog) {
  std::mt19937 random(8);
  std::string text;
  std::string expected;
  for (unsigned line = 0, distinct = 0; line < 700'000; ++line) {
    const bool is_new = distinct == 0 || random() % 20 == 0;
    const std::string path = std::to_string(is_new ? distinct++ : random() % distinct) + '\n';
    text += (line % 3 == 0 ? "HTTP://A.test/" : "http://a.test/") + path;
    if (is_new) expected += "http://a.test/" + path;
  }
  write_file(dir_ / "a", text);
  EXPECT_TRUE(dedup({"--canonical", "--state", "s", "a"}).out == expected);
  EXPECT_EQ(dedup({"--state", "s"}, text + "new\n").out, "new\n");
}

TEST_F(Dedup, FailsOnMissingCutOrUnwritableFiles) {
  write_file(dir_ / "a", "one\n");
  const Finished missing = dedup({"a", "b"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_EQ(missing.out, "");
  const std::string archive = gzip_of(numbered_lines(0, 1000));
  const Finished cut = dedup({}, archive.substr(0, archive.size() - 4));
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.err, HasSubstr("cut short"));
  EXPECT_EQ(shell("$0 dedup --state s a >/dev/full").status, 1);
  EXPECT_EQ(dedup({"--state", "s", "a"}).out, "one\n");
}

TEST_F(Dedup, AnswersSlowInputAtOnceAndRemembersItThroughAKill) {
  open_feed();
  Process first({bloomfront_program(), "dedup", "--state", "s", "feed"}, {dir_.path()});
  std::string expected;
  for (const char* line : {"a\n", "b\n", "c\n"}) {
    feed(std::string("a\n") + line);
    expected += line;
    ASSERT_TRUE(eventually([&] { return first.out() == expected; }));
  }
  const Finished second = dedup({"--state", "s"}, "z\n");
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("in use"));
  ASSERT_TRUE(eventually([&] { return read_file(dir_ / "s/fingerprints").size() == 3 * 16; }));
  first.signal(SIGKILL);
  first.wait();
  EXPECT_EQ(dedup({"--state", "s"}, "a\nb\nc\nz\n").out, "z\n");
}

TEST_F(Dedup, KeepsThroughARebootWhatItHadSyncedAndNothingElse) {
  ASSERT_EQ(dedup({"--state", "s"}, "a\n").status, 0);
  const std::string first_head = read_file(dir_ / "s/head");
  open_feed();
  Process endless({bloomfront_program(), "dedup", "--state", "s", "feed"}, {dir_.path()});
  int fed = 0;
  ASSERT_TRUE(eventually([&] {
    feed(std::to_string(fed++) + "\n");
    return read_file(dir_ / "s/head") != first_head;
  }));
  endless.signal(SIGKILL);
  endless.wait();
  write_file(dir_ / "s/boot", "an earlier boot");
  std::filesystem::copy(dir_ / "s", dir_ / "cut-sooner");
  write_file(dir_ / "cut-sooner/head", first_head);
  EXPECT_EQ(dedup({"--state", "s"}, "a\n0\n").out, "");
  EXPECT_EQ(dedup({"--state", "cut-sooner"}, "a\n0\n").out, "0\n");
}

TEST_F(Dedup, EndsQuietlyOnAClosedPipeAndKeepsUnprintedLinesUnseen) {
  const std::string lines = numbered_lines(0, 200'000);
  write_file(dir_ / "a", lines);
  const Finished cut = shell("$0 dedup --state s a | head -n 30000");
  EXPECT_EQ(cut.status, 0);
  EXPECT_EQ(cut.err, "");
  const std::string rest = dedup({"--state", "s", "a"}).out;
  EXPECT_TRUE(lines.ends_with(rest));
  EXPECT_LT(rest.size(), lines.size());
  // Only what lay in the pipe and in the reader's buffer is in neither output.
  EXPECT_GT(cut.out.size() + rest.size() + 200'000, lines.size());

  open_feed();
  feed("one\n");
  EXPECT_EQ(shell("$0 dedup a feed | true").status, 0);
}

TEST_F(Dedup, LosesNoLineWhereverItIsKilled) {
  const std::string lines = numbered_lines(0, 600'000);
  write_file(dir_ / "a", lines);
  std::size_t printed = 0;
  for (int round = 0; printed < lines.size(); ++round) {
    ASSERT_LT(round, 20);
    Process process({bloomfront_program(), "dedup", "--state", "s", "a"}, {dir_.path()});
    if (round < 5) {
      while (process.running() && process.out().empty()) continue;
      process.signal(SIGKILL);
    }
    const std::string out = process.wait().out;
    const std::size_t from = lines.find(out.substr(0, out.find('\n') + 1));
    ASSERT_LE(from, printed);
    ASSERT_TRUE(lines.compare(from, out.size(), out) == 0);
    printed = std::max(printed, from + out.size());
  }
}

TEST_F(Dedup, RefusesAStateMadeForAnotherComparison) {
  ASSERT_EQ(dedup({"--state", "s", "--url.drop-param", "sid"}, "http://a.test/?sid=1\n").status, 0);
  for (const Words& words : {Words{}, Words{"--raw"}, Words{"--url.drop-param", "id"}}) {
    const Finished refused = dedup(Words{"--state", "s"} + words, "x\n");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--url.drop-param sid"));
  }
  const Words same{"--state", "s", "--url.drop-param", "sid"};
  EXPECT_EQ(dedup(same + Words{"--filter.seed", "1"}).status, 2);
  EXPECT_EQ(dedup(same + Words{"--canonical"}, "http://a.test/?sid=2\nx\n").out, "x\n");
}

TEST_F(Dedup, NeverTakesADamagedStateAsEmpty_C6) {
  const std::string lines = numbered_lines(0, 300'000);
  ASSERT_EQ(dedup({"--state", "s"}, lines).status, 0);
  for (const std::string name : {"head", "fingerprints", "filter"}) {
    const std::string whole = read_file(dir_ / "s" / name);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, whole.size() - 1), std::string()}) {
      write_file(dir_ / "s" / name, damaged);
      const Finished again = dedup({"--state", "s"}, lines);
      EXPECT_EQ(again.out.size(), 0U) << name;
      EXPECT_EQ(again.status, name == "filter" ? 0 : 1) << name;  // A filter is rebuilt.
      EXPECT_TRUE(name == "filter" || again.err.find(name) != std::string::npos) << again.err;
    }
    write_file(dir_ / "s" / name, whole);
  }
  std::filesystem::remove(dir_ / "s/head");
  EXPECT_EQ(dedup({"--state", "s"}, lines).status, 1);
}

TEST_F(Dedup, GrowsAndFoldsOverWhatEarlierRunsRemember) {
  for (int day = 0; day < 4; ++day) {
    const Finished today =
        dedup({"--state", "s", "--filter.capacity", "1000"}, numbered_lines(0, (day + 1) * 30'000));
    EXPECT_TRUE(today.out == numbered_lines(day * 30'000, (day + 1) * 30'000)) << today.err;
  }
}

// Written by: printf 'https://example.org/%s\n' a 'b?x=1&y=2' %7Ec | bloomfront dedup --state DIR
TEST_F(Dedup, OpensAStateOfFormat1) {
  std::filesystem::copy(source_path("tests/fixtures/dedup-state-1"), dir_ / "s");
  const Finished again = dedup({"--state", "s"},
                               "https://example.org/a\nhttps://example.org/b?x=1&y=2\n"
                               "https://example.org/~c\nhttps://example.org/new\n");
  EXPECT_EQ(again.out, "https://example.org/new\n") << again.err;
}

}  // namespace
}  // namespace bloomfront::testing
