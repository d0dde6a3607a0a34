// The worker's parts that need no socket.
#include <brotli/encode.h>
#include <gtest/gtest.h>
#include <zstd.h>

#include <random>

#include "tests/support/crawl_output.h"
#include "worker/fetch/address_guard.h"
#include "worker/fetch/content_coding.h"
#include "worker/fetch/failure.h"
#include "worker/fetch/http_head.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;

TEST(AddressGuard, ClassifiesEachRangeAndItsEdges_C29) {
  const auto expect = [](AddressClass kind, std::initializer_list<const char*> addresses) {
    for (const char* address : addresses) EXPECT_EQ(classify_address(address), kind) << address;
  };
  expect(AddressClass::kLoopback, {"127.0.0.1", "127.255.255.255", "0.0.0.0", "::1", "[::1]",
                                   "::", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"});
  expect(AddressClass::kPrivate,
         {"10.0.0.0", "10.255.255.255", "172.16.0.0", "172.31.255.255", "192.168.0.1", "100.64.0.0",
          "100.127.255.255", "198.19.0.1", "fc00::1", "fdff::1", "fec0::1", "::ffff:10.0.0.1",
          "64:ff9b:1::1", "2002:c0a8:1::1"});
  expect(AddressClass::kLinkLocal,
         {"169.254.0.0", "169.254.255.255", "fe80::1", "febf::1", "::ffff:169.254.1.1"});
  expect(AddressClass::kReserved, {"0.0.0.1", "192.0.0.8", "224.0.0.1", "255.255.255.255",
                                   "ff02::1", "2001::1", "::10.0.0.1", "100::1"});
  expect(AddressClass::kPublic,
         {"9.255.255.255", "11.0.0.0", "126.255.255.255", "128.0.0.0", "172.15.255.255",
          "172.32.0.0", "100.63.255.255", "100.128.0.0", "169.253.255.255", "169.255.0.0",
          "223.255.255.255", "2001:db8::1", "::ffff:192.0.2.1", "64:ff9b::192.0.2.1"});
  EXPECT_FALSE(classify_address("example.org"));
}

TEST(AddressGuard, ASeedsLeaveDoesNotCoverLinkLocalAddresses) {
  EXPECT_FALSE(may_reach(wire::Lease::PUBLIC, AddressClass::kLoopback));
  EXPECT_TRUE(may_reach(wire::Lease::PRIVATE, AddressClass::kPrivate));
  EXPECT_FALSE(may_reach(wire::Lease::PRIVATE, AddressClass::kLinkLocal));
  EXPECT_TRUE(may_reach(wire::Lease::ANY, AddressClass::kLinkLocal));
}

std::string brotli_of(const std::string& text) {
  std::string packed(text.size() + 1024, '\0');
  std::size_t size = packed.size();
  BrotliEncoderCompress(1, 22, BROTLI_MODE_TEXT, text.size(),
                        reinterpret_cast<const std::uint8_t*>(text.data()), &size,
                        reinterpret_cast<std::uint8_t*>(packed.data()));
  return packed.substr(0, size);
}

std::string zstd_of(const std::string& text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  return packed.substr(0, ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
}

TEST(ContentCoding, EveryCodingRoundTripsStopsAtTheLimitAndNoticesACut) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string text(2 + random() % (round % 2 == 0 ? 300 : 300'000), ' ');
    for (char& letter : text) letter = static_cast<char>('a' + random() % 4);
    const std::size_t half = text.size() / 2;
    const std::vector<std::pair<const char*, std::string>> encodings{
        {"gzip", gzip_of(text)},
        {"X-Gzip", gzip_of(text.substr(0, half)) + gzip_of(text.substr(half))},
        {"deflate", gzip_of(text, 15)},
        {"deflate", gzip_of(text, -15)},
        {"br", brotli_of(text)},
        {"zstd", zstd_of(text)}};
    for (const auto& [coding, packed] : encodings) {
      SCOPED_TRACE(std::string(coding) + " " + std::to_string(text.size()));
      std::string buffer;
      const Decoded part = decode_content(coding, packed, half, buffer);
      EXPECT_TRUE(part.text == text.substr(0, half) && part.cut && !part.damaged);
      const Decoded whole = decode_content(coding, packed, text.size(), buffer);
      EXPECT_TRUE(whole.text == text && !whole.cut && !whole.damaged);
      EXPECT_TRUE(
          decode_content(coding, packed.substr(0, packed.size() - 2), 1 << 20, buffer).damaged);
    }
  }
}

TEST(ContentCoding, TakesStackedUnknownAndPaddedBodies) {
  std::string buffer;
  EXPECT_EQ(decode_content("br, gzip", gzip_of(brotli_of("text")), 100, buffer).text, "text");
  EXPECT_EQ(decode_content("UTF-8", "text", 100, buffer).text, "text");
  EXPECT_FALSE(decode_content("gzip", gzip_of("text") + "\r\n", 100, buffer).damaged);
  EXPECT_FALSE(decode_content("gzip", "", 100, buffer).damaged);
  EXPECT_TRUE(decode_content("gzip", "this is plain text", 100, buffer).damaged);
}

TEST(HttpHead, ReadsRetryAfterInEveryForm_C35) {
  const auto now = std::chrono::system_clock::from_time_t(1'700'000'000);
  EXPECT_EQ(retry_after("120", now), 120s);
  EXPECT_EQ(retry_after("Tue, 14 Nov 2023 22:14:20 GMT", now), 60s);
  EXPECT_EQ(retry_after("Tue, 14 Nov 2000 22:14:20 GMT", now), 0s);
  EXPECT_EQ(retry_after("99999999999999999999999", now), 365 * 24h);
  EXPECT_EQ(retry_after("-5", now), 0s);
  EXPECT_EQ(retry_after("soon", now), 0s);
}

TEST(HttpHead, ArchivesNoCookieEvenIfFolded) {
  EXPECT_EQ(archived_response_head("HTTP/1.1 200 OK\r\nset-cookie: a=1;\r\n b\r\nA: b\r\n\r\n"),
            "HTTP/1.1 200 OK\r\nA: b\r\n\r\n");
}

TEST(FailureJudge, TellsAnOutageFromADeadHost) {
  bool route = true;
  FailureJudge judge([&route] { return route; });
  const auto outcome = [&judge](const char* host, CURLcode code, int error = 0) {
    wire::Report report;
    judge.judge({.code = code, .system_error = error, .host = host}, report);
    return report.outcome();
  };
  EXPECT_EQ(outcome("typo", CURLE_COULDNT_RESOLVE_HOST), wire::Report::NO_SUCH_HOST);
  for (const char* host : {"a", "b", "c"}) judge.note_answer(host);
  EXPECT_EQ(outcome("typo", CURLE_COULDNT_RESOLVE_HOST), wire::Report::NO_SUCH_HOST);
  EXPECT_EQ(outcome("v6", CURLE_COULDNT_CONNECT, ENETUNREACH), wire::Report::UNREACHABLE);
  for (int again = 0; again < 5; ++again) {
    EXPECT_EQ(outcome("a", CURLE_OPERATION_TIMEDOUT), wire::Report::UNREACHABLE);
  }
  EXPECT_EQ(outcome("b", CURLE_COULDNT_RESOLVE_HOST), wire::Report::NO_NETWORK);
  EXPECT_EQ(outcome("c", CURLE_OPERATION_TIMEDOUT), wire::Report::NO_NETWORK);
  EXPECT_EQ(outcome("new", CURLE_COULDNT_RESOLVE_HOST), wire::Report::NO_NETWORK);
  EXPECT_EQ(outcome("a", CURLE_COULDNT_CONNECT, ECONNREFUSED), wire::Report::UNREACHABLE);
  judge.note_answer("b");
  EXPECT_EQ(outcome("c", CURLE_OPERATION_TIMEDOUT), wire::Report::UNREACHABLE);
  route = false;
  EXPECT_EQ(outcome("new", CURLE_COULDNT_CONNECT, ENETUNREACH), wire::Report::NO_NETWORK);
}

}  // namespace
}  // namespace bloomfront::testing
