#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <httplib.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "frontier/protocol/descriptor.h"
#include "frontier/server/web/web_server.h"
#include "tests/support/crawl_output.h"
#include "tests/support/process.h"

namespace bloomfront {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kMarkup = "<img src=x onerror=alert(1)>\"\\\n\xff";

wire::Status busy_crawl() {
  wire::Status status;
  status.set_state("running");
  status.set_fetched(1'234'567);
  status.set_error_rate(2.5e-10);
  status.set_target_error_rate(1e-9);
  for (const int count : {1000, 250}) {
    wire::Status::Stage& stage = *status.add_stages();
    stage.set_capacity(1000);
    stage.set_count(count);
  }
  status.add_workers()->set_name(kMarkup);
  status.add_busiest_hosts()->set_origin(kMarkup);
  status.add_recent_failures()->set_url(kMarkup);
  status.add_blocked()->set_name(kMarkup);
  return status;
}

class Web : public ::testing::Test {
 protected:
  httplib::Response get(const std::string& path, const httplib::Headers& headers = {}) {
    const httplib::Result result = client.Get(path, headers);
    if (!result) throw std::runtime_error("no answer for " + path);
    return *result;
  }

  std::string page_in_browser() {
    const testing::TempDir profile;
    testing::Words command{"chromium",
                           "--headless",
                           "--disable-gpu",
                           "--disable-quic",
                           "--no-first-run",
                           "--disable-background-networking",
                           "--disable-component-update",
                           "--disable-sync",
                           "--user-data-dir=" + profile.path().string(),
                           "--enable-logging=stderr",
                           "--virtual-time-budget=3500",
                           "--dump-dom",
                           server.url()};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    const testing::Finished browser = testing::run(command);
    EXPECT_THAT(browser.err,
                AllOf(Not(HasSubstr("Uncaught")), Not(HasSubstr("Content Security Policy")),
                      Not(HasSubstr("Error: <"))));
    return browser.out;
  }

  // Sends `more` again and again after the start of a request. True once the server has hung up.
  bool hangs_up_on(const std::string& more, std::chrono::milliseconds pause, int most_times) {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    const auto port = std::stoi(server.url().substr(server.url().rfind(':') + 1));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    for (std::string text = "GET / HTTP/1.1\r\nX: "; most_times-- > 0; text = more) {
      if (::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL) < 0) return true;
      std::this_thread::sleep_for(pause);
    }
    return false;
  }

  std::atomic<bool> answering = true;
  std::atomic<int> calls = 0;
  WebServer server{{.http = "127.0.0.1:0", .http_names = {"crawler.example"}}, [this] {
                     ++calls;
                     return answering ? std::optional(busy_crawl()) : std::nullopt;
                   }};
  httplib::Client client{server.url().substr(0, server.url().size() - 1)};
};

TEST_F(Web, ServesTheStatusAsJson) {
  const std::string json = get("/status.json").body;
  EXPECT_EQ(testing::json_count(json, "fetched"), 1'234'567U);
  EXPECT_EQ(testing::json_count(json, "stages"), 2U);
  EXPECT_EQ(get("/health").status, 200);
  EXPECT_EQ(get("/elsewhere").status, 404);
}

TEST_F(Web, MetricsPassPromtool) {
  const std::string metrics = get("/metrics").body;
  EXPECT_THAT(metrics, AllOf(HasSubstr("\nbloomfront_fetched_total 1234567\n"),
                             HasSubstr("\nbloomfront_stage_urls{stage=\"2\"} 250\n")));
  const testing::Finished check =
      testing::run({"promtool", "check", "metrics"}, {.input = metrics});
  EXPECT_EQ(check.status, 0) << check.out << check.err;
}

TEST_F(Web, OtherSitesCanNeitherReadNorSteer) {
  for (const char* host : {"rebound.example:80", "127.0.0.1.rebound.example", "not a host"}) {
    EXPECT_EQ(get("/status.json", {{"Host", host}}).status, 403) << host;
  }
  for (const char* origin : {"http://other.example", "null", "http://127.0.0.1:1"}) {
    EXPECT_EQ(get("/status.json", {{"Origin", origin}}).status, 403) << origin;
  }
  EXPECT_EQ(client.Post("/status.json")->status, 405);
  EXPECT_EQ(calls, 0);
  for (const char* host : {"LOCALHOST:9", "[::1]:9", "192.0.2.1", "crawler.example:9"}) {
    EXPECT_EQ(get("/status.json", {{"Host", host}}).status, 200) << host;
  }
  EXPECT_THAT(get("/").get_header_value("Content-Security-Policy"),
              HasSubstr("default-src 'none'"));
}

TEST_F(Web, ARequestCannotTakeMuchMemoryOrTime) {
  EXPECT_TRUE(hangs_up_on(std::string(1 << 20, 'x'), {}, 100));
  EXPECT_TRUE(hangs_up_on("x", std::chrono::milliseconds(100), 300));
  std::string ranges = "bytes=0-";
  while (ranges.size() < 8000) ranges += ",0-";
  EXPECT_EQ(get("/page.js", {{"Range", ranges}}).body.size(), get("/page.js").body.size());
  EXPECT_LT(get("/health", {{"Range", "bytes=" + std::string(8000, '1') + "-"}}).status, 500);
}

TEST_F(Web, APortInUseIsRefused) {
  try {
    const WebServer second({.http = server.url()}, busy_crawl);
    FAIL() << "Two servers share " << second.url();
  } catch (const std::runtime_error& error) {
    EXPECT_THAT(error.what(), AllOf(HasSubstr("already in use"), HasSubstr("server.http")));
  }
}

TEST_F(Web, ThePageShowsCrawledTextAsText) {
  const std::string page = page_in_browser();
  EXPECT_THAT(page,
              AllOf(HasSubstr("<dd>1,234,567</dd>"), HasSubstr("2.5e-10, against a target of 1e-9"),
                    HasSubstr("<progress max=\"1000\" value=\"250\">"), HasSubstr("&lt;img src=x"),
                    Not(HasSubstr("<img"))));
}

TEST_F(Web, ASilentFrontierIsUnhealthy) {
  answering = false;
  EXPECT_EQ(get("/health").status, 503);
  EXPECT_EQ(get("/metrics").status, 503);
  EXPECT_THAT(page_in_browser(), HasSubstr(">not answering<"));
}

}  // namespace
}  // namespace bloomfront
