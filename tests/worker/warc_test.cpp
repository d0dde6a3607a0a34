#include <gmock/gmock.h>
#include <sys/wait.h>

#include <random>

#include "tests/support/crawl_output.h"
#include "tests/support/mock_server.h"
#include "tests/worker/scripted_frontier.h"
#include "worker/warc/warc_file.h"

namespace bloomfront::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

std::string noise(std::size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class Warc : public ::testing::Test {
 protected:
  Warc() { frontier.settings().set_write_warc(true); }
  [[nodiscard]] std::vector<WarcRecord> records() const {
    return read_warc_records(frontier.directory.path());
  }
  ScriptedFrontier frontier;
};

TEST_F(Warc, HoldsTheExchangeBeforeItIsReportedButNoSecret) {
  const MockServer server([](const HttpRequest&) {
    return raw_bytes(
        "HTTP/1.1 200 OK\r\nSet-Cookie: id=hunter2\r\nTransfer-Encoding: chunked\r\n\r\n"
        "3\r\nabc\r\n0\r\n\r\n");
  });
  frontier.start();
  wire::Lease lease = lease_of(server.url("/a?b=1"));
  lease.set_if_none_match("\"v1\"");
  frontier.fetch(lease);
  lease.set_url("http://user:hunter2@" + lease.url().substr(7));
  lease.add_secret_headers("Cookie: id=hunter2");
  frontier.fetch(lease);

  auto found = records();
  ASSERT_EQ(found.size(), 5U);
  EXPECT_EQ(found[0].fields["WARC-Type"], "warcinfo");
  for (const std::size_t at : {1, 3}) {
    WarcRecord& response = found[at];
    WarcRecord& request = found[at + 1];
    EXPECT_EQ(response.block, "HTTP/1.1 200 OK\r\nX-Crawler-Transfer-Encoding: chunked\r\n\r\nabc");
    EXPECT_EQ(response.fields["WARC-Target-URI"], server.url("/a?b=1"));
    EXPECT_EQ(response.fields["WARC-IP-Address"], "127.0.0.1");
    // The SHA-1 of "abc", from FIPS 180.
    EXPECT_EQ(response.fields["WARC-Payload-Digest"], "sha1:VGMT4NSHA2AWVOR6EVYXQUGCNSONBWE5");
    EXPECT_EQ(request.fields["WARC-Concurrent-To"], response.fields["WARC-Record-ID"]);
    EXPECT_EQ(request.block, server.requests().at(0).head);
  }
  EXPECT_THAT(server.requests().at(1).head, HasSubstr("hunter2"));
  EXPECT_THAT(frontier.finish().err, ::testing::Not(HasSubstr("hunter2")));
}

TEST_F(Warc, RotatesBySizeAndMarksACutBody) {
  const std::string body = noise(700'000);
  const MockServer server([&body](const HttpRequest&) { return HttpResponse{.body = body}; });
  frontier.settings().set_warc_size(1'000'000);
  frontier.settings().set_max_size(600'000);
  frontier.start();
  frontier.give(std::vector(5, lease_of(server.url())));
  frontier.collect(5);
  frontier.finish();
  EXPECT_EQ(std::distance(fs::directory_iterator(frontier.directory / "warc"), {}), 3);
  auto found = records();
  ASSERT_EQ(found.size(), 3U + 2 * 5);
  EXPECT_EQ(found[1].fields["WARC-Truncated"], "length");
  EXPECT_TRUE(found[1].block.ends_with("\r\n\r\n" + body.substr(0, 600'000)));
}

TEST_F(Warc, AFullDiskReturnsThePageAndLeavesWholeFiles_C14) {
  const MockServer server([](const HttpRequest&) { return HttpResponse{.body = noise(60'000)}; });
  frontier.start({.max_file_bytes = 100'000});
  EXPECT_EQ(frontier.fetch(server.url()).status(), 200U);
  frontier.give({lease_of(server.url())});
  const wire::Request goodbye =
      frontier.next_request([](const auto& request) { return request.exchange().leaving(); });
  ASSERT_EQ(goodbye.exchange().reports().size(), 1);
  EXPECT_EQ(goodbye.exchange().reports(0).outcome(), wire::Report::RETURNED);
  EXPECT_THAT(goodbye.exchange().fatal_error(), HasSubstr(".warc.gz"));
  frontier.acknowledge(goodbye);
  EXPECT_EQ(frontier.worker->wait().status, 1);
  EXPECT_EQ(records().size(), 3U);
}

// Leaves a file as a killed worker does.
fs::path abandon_file(const TempDir& dir, const std::string& synced, const std::string& tail) {
  if (const pid_t child = ::fork(); child != 0) {
    ::waitpid(child, nullptr, 0);
    return warc_files(dir.path()).at(0);
  }
  WarcFile file(dir / "warc");
  file.append(synced);
  file.sync(synced.size());
  file.append(tail);
  ::_exit(0);
}

TEST(WarcMending, KeepsEveryWholeRecordWhereverTheTailIsTorn_C19) {
  const std::string first = gzip_of("first");
  // Its size puts the next header across two reads.
  const std::string whole = gzip_of(noise(262'040)) + gzip_of("second");
  const std::string last = gzip_of("the last record");
  std::vector<std::string> tails{std::string(4096, '\0'), last.substr(0, 14) + noise(100)};
  for (std::size_t size = 0; size < last.size(); size += 3) tails.push_back(last.substr(0, size));
  for (const std::string& tail : tails) {
    const TempDir dir;
    const fs::path file = abandon_file(dir, first, whole + tail);
    mend_warc_files(dir / "warc");
    EXPECT_EQ(fs::file_size(file), first.size() + whole.size()) << tail.size();
    EXPECT_EQ(std::distance(fs::directory_iterator(dir / "warc"), {}), 1);
  }
}

TEST(WarcMending, ReadsNeitherWhatWasSyncedNorALiveFile) {
  const TempDir dir;
  const fs::path dead = abandon_file(dir, "never read", "torn");
  WarcFile live(dir / "warc");
  live.append("half a record");
  mend_warc_files(dir / "warc");
  EXPECT_EQ(read_file(dead), "never read");
  EXPECT_EQ(read_file(dir / "warc" / live.name()), "half a record");
}

TEST(WarcMending, TrustsNoDamagedMarkerAndRemovesAFileWithNoRecord) {
  const TempDir dir;
  const fs::path file = abandon_file(dir, gzip_of("first"), "torn");
  write_file(dir / "warc" / ("." + file.filename().string() + ".open"), noise(32));
  mend_warc_files(dir / "warc");
  EXPECT_EQ(read_file(file), gzip_of("first"));

  const TempDir other;
  abandon_file(other, "", "torn");
  mend_warc_files(other / "warc");
  EXPECT_TRUE(fs::is_empty(other / "warc"));
}

}  // namespace
}  // namespace bloomfront::testing
