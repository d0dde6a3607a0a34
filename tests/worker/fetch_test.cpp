// What the worker program reports for each kind of answer.
#include <gmock/gmock.h>

#include <thread>

#include "tests/support/crawl_output.h"
#include "tests/support/mock_server.h"
#include "tests/support/nginx.h"
#include "tests/worker/scripted_frontier.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using wire::Report;

class Fetch : public ::testing::Test {
 protected:
  // The report on one fetch from a server that gives `response`.
  Report answered_with(const HttpResponse& response, wire::Lease::Kind kind = wire::Lease::PAGE) {
    const MockServer server([&response](const HttpRequest&) { return response; });
    if (!frontier.worker) frontier.start();
    wire::Lease lease = lease_of(server.url("/x/y"));
    lease.set_kind(kind);
    return frontier.fetch(lease);
  }

  ScriptedFrontier frontier;
};

HttpResponse page_with_one_link(const HttpRequest& /*request*/) { return page_linking({"/next"}); }

TEST_F(Fetch, ReportsAPageAndKeepsItsConnection) {
  const MockServer server([](const HttpRequest&) {
    return HttpResponse{.type = "Text/HTML; charset=utf-8",
                        .headers = {"ETag: \"v1\"", "Content-Encoding: gzip"},
                        .body = gzip_of("<a href=b>")};
  });
  frontier.start();
  for (int i = 0; i < 3; ++i) {
    const Report report = frontier.fetch(server.url("/dir/a"));
    EXPECT_EQ(report.status(), 200U);
    EXPECT_EQ(report.type(), "text/html");
    EXPECT_EQ(report.bytes(), 10U);
    EXPECT_EQ(report.etag(), "\"v1\"");
    EXPECT_EQ(report.links(), server.url("/dir/b\n"));
  }
  EXPECT_EQ(server.connections(), 1);
  EXPECT_EQ(frontier.finish().status, 0);
}

TEST_F(Fetch, SendsEachTargetByteForByte) {
  const MockServer server(page_with_one_link);
  const Words targets{"/a?", "//b//", "/%7e%zz|[]?q=%00`{}", "/" + std::string(8000, 'x'), "/"};
  frontier.start();
  for (const std::string& target : targets) frontier.fetch(server.url(target));
  EXPECT_EQ(server.targets(), targets);
}

TEST_F(Fetch, KeepsAConnectionToEachOfManyHostsAndManyToOne) {
  const MockServer server([](const HttpRequest&) { return page_linking({}, 50ms); });
  frontier.start();
  std::vector<wire::Lease> leases(100, lease_of(server.url()));
  for (int host = 1; host <= 100; ++host) leases.push_back(lease_of(server.url("/", host)));
  for (int round = 0; round < 3; ++round) {
    frontier.give(leases);
    frontier.collect(leases.size());
  }
  EXPECT_LE(server.connections(), 200);
}

TEST_F(Fetch, SendsALeasesHeadersWithThatLeaseAlone) {
  const MockServer server(page_with_one_link);
  frontier.start();
  wire::Lease lease = lease_of(server.url());
  lease.set_if_none_match("\"v1\"");
  lease.set_if_modified_since("x\rInjected: yes");
  lease.add_secret_headers("Authorization: Bearer secret");
  frontier.fetch(lease);
  frontier.fetch(server.url());
  const auto requests = server.requests();
  EXPECT_EQ(requests.at(0).header("If-None-Match"), "\"v1\"");
  EXPECT_EQ(requests.at(0).header("Authorization"), "Bearer secret");
  EXPECT_THAT(requests.at(0).head, Not(HasSubstr("Injected")));
  EXPECT_THAT(requests.at(1).head, Not(::testing::ContainsRegex("secret|v1")));
}

TEST_F(Fetch, ReportsARedirectWithItsCookiesAndFollowsNothing) {
  Report report =
      answered_with({.status = 301, .headers = {"location: ../z#f", "Set-Cookie: a=1"}});
  EXPECT_THAT(report.location(), ::testing::MatchesRegex("http://127.0.0.1:[0-9]+/z"));
  EXPECT_THAT(report.set_cookies(), ElementsAre("a=1"));
  EXPECT_EQ(answered_with(redirect_to("mailto:a@example.org")).location(), "mailto:a@example.org");
}

TEST_F(Fetch, TakesNoLinksFromErrorsOtherTypesOrNofollow) {
  const std::string body = "<a href=/z>";
  EXPECT_EQ(answered_with({.status = 404, .body = body}).links(), "");
  const Report image = answered_with({.type = "image/png", .body = body});
  EXPECT_EQ(image.links(), "");
  EXPECT_EQ(image.bytes(), body.size());
  const Report tagged = answered_with({.headers = {"X-Robots-Tag: nofollow"}, .body = body});
  EXPECT_EQ(tagged.content(), Report::NOFOLLOW);
  EXPECT_EQ(tagged.links(), "");
  EXPECT_EQ(answered_with({.status = 429, .headers = {"Retry-After: 7"}}).retry_after_ms(), 7000U);
}

TEST_F(Fetch, ReadsTheStartOfRobotsTxtWhateverTheSizeLimit) {
  frontier.settings().set_max_size(10);
  const Report report = answered_with({.body = std::string(600'000, '#')}, wire::Lease::ROBOTS);
  EXPECT_EQ(report.robots_body().size(), 512U * 1024);
}

TEST_F(Fetch, UsesOnlyTheFinalHeadersOfAChunkedAnswer) {
  const Report report = answered_with(raw_bytes(
      "HTTP/1.1 103 Early\r\nX-Robots-Tag: nofollow\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: "
      "text/html\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<a h\r\n7\r\nref=/z>\r\n0\r\nT: "
      "t\r\n\r\n"));
  EXPECT_EQ(report.status(), 200U);
  EXPECT_THAT(report.links(), ::testing::EndsWith("/z\n"));
}

TEST_F(Fetch, CallsADroppedGarbledOrShortAnswerBroken) {
  const std::string packed = gzip_of(std::string(1000, 'x'));
  for (const HttpResponse& response :
       {raw_bytes(), raw_bytes("not HTTP at all\r\n\r\n"),
        raw_bytes("HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nshort"),
        raw_bytes("HTTP/1.1 200 OK\r\nContent-Type: text/ht"),
        raw_bytes("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + packed.substr(0, 15))}) {
    const Report report = answered_with(response);
    EXPECT_EQ(report.outcome(), Report::BROKEN) << report.reason();
    EXPECT_NE(report.reason(), "");
  }
}

TEST_F(Fetch, NamesARefusedConnection) {
  frontier.start();
  const Report report = frontier.fetch("http://127.0.0.1:" + std::to_string(free_port()) + "/");
  EXPECT_EQ(report.outcome(), Report::UNREACHABLE);
  EXPECT_THAT(report.reason(), HasSubstr("Connection refused"));
}

TEST_F(Fetch, TimesOutAStalledAndATricklingAnswer) {
  frontier.settings().set_timeout_ms(500);
  const HttpResponse trickle{.raw = [](const HttpResponse::Send& send) {
    send("HTTP/1.1 200 OK\r\n\r\n");
    while (send("x")) std::this_thread::sleep_for(20ms);
  }};
  for (const HttpResponse& response : {HttpResponse{.delay = 1h}, trickle}) {
    const Report report = answered_with(response);
    EXPECT_EQ(report.outcome(), Report::BROKEN);
    EXPECT_THAT(report.reason(), HasSubstr("fetch.timeout"));
  }
}

TEST_F(Fetch, CutsAnEndlessBodyAndABombAtTheLimit_C28) {
  frontier.settings().set_max_size(1'000'000);
  frontier.start();
  const HttpResponse endless{.raw = [](const HttpResponse::Send& send) {
    send("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href=/z>");
    while (send(std::string(65536, ' '))) {
    }
  }};
  HttpResponse bomb{.headers = {"Content-Encoding: gzip"}, .body = gzip_of("<a href=/z>")};
  const std::string member = gzip_of(std::string(2'000'000, ' '));
  for (int i = 0; i < 100; ++i) bomb.body += member;
  for (const HttpResponse& response : {endless, bomb}) {
    const Report report = answered_with(response);
    EXPECT_TRUE(report.cut());
    EXPECT_EQ(report.bytes(), 1'000'000U);
    EXPECT_THAT(report.reason(), HasSubstr("fetch.max-size"));
    EXPECT_THAT(report.links(), ::testing::EndsWith("/z\n"));
  }
  if (!kSanitized) {
    EXPECT_LT(frontier.worker->peak_bytes(), 50'000'000U);
  }
}

TEST_F(Fetch, HoldsBoundedMemoryOverManyLargeBodies) {
  const MockServer server([](const HttpRequest&) {
    return HttpResponse{.raw = [](const HttpResponse::Send& send) {
      send("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n");
      const std::string piece(100'000, ' ');
      for (int i = 0; i < 100; ++i) send(piece);
      std::this_thread::sleep_for(50ms);
    }};
  });
  frontier.start();
  frontier.give(std::vector(50, lease_of(server.url())));
  for (const Report& report : frontier.collect(50)) EXPECT_EQ(report.bytes(), 10'000'000U);
  if (!kSanitized) {
    EXPECT_LT(frontier.worker->peak_bytes(), 300'000'000U);
  }
}

TEST_F(Fetch, GuardsNewAndKeptConnectionsHoweverTheAddressIsSpelt_C29) {
  const MockServer server(page_with_one_link);
  const std::string port = ":" + std::to_string(server.port()) + "/";
  frontier.start();
  const auto expect_refused = [this](const std::string& url) {
    wire::Lease lease;
    lease.set_url(url);
    const Report report = frontier.fetch(lease);
    EXPECT_EQ(report.outcome(), Report::REFUSED) << url;
    EXPECT_THAT(report.reason(), HasSubstr("fetch.allow-private"));
  };
  for (const std::string host : {"127.0.0.1", "localhost", "2130706433", "[::ffff:7f00:1]"}) {
    expect_refused(std::string("http://").append(host).append(port));
  }
  EXPECT_EQ(server.connections(), 0);
  EXPECT_EQ(frontier.fetch(server.url()).status(), 200U);
  expect_refused(server.url());
  EXPECT_EQ(server.request_count(), 1U);

  write_file(frontier.directory / "page.html", "<a href=/z>");
  const std::string file = "file://" + (frontier.directory / "page.html").string();
  EXPECT_EQ(frontier.fetch(file).outcome(), Report::REFUSED);
}

TEST_F(Fetch, VerifiesTheCertificateAndItsName) {
  const MockServer trusted(page_with_one_link, MockServer::Scheme::kHttps);
  const MockServer stranger(page_with_one_link, MockServer::Scheme::kHttps);
  frontier.settings().set_ca_certificates(trusted.certificate());
  frontier.start();
  EXPECT_EQ(frontier.fetch(trusted.url()).links(), trusted.url("/next\n"));
  EXPECT_EQ(frontier.fetch(trusted.url("/", 1)).outcome(), Report::REFUSED);
  EXPECT_EQ(frontier.fetch(stranger.url()).outcome(), Report::REFUSED);
  EXPECT_EQ(trusted.request_count() + stranger.request_count(), 1U);

  ScriptedFrontier with_system_authorities;
  with_system_authorities.start();
  EXPECT_EQ(with_system_authorities.fetch(trusted.url()).outcome(), Report::REFUSED);
}

TEST_F(Fetch, SaysWhenAPortSpeaksNoTls) {
  const Nginx plain(frontier.directory.path());
  frontier.start();
  EXPECT_THAT(frontier.fetch(plain.url().insert(4, "s")).reason(), HasSubstr("try http://"));
}

TEST_F(Fetch, IgnoresTheEnvironmentsProxy) {
  const MockServer site(page_with_one_link);
  const MockServer proxy(page_with_one_link);
  frontier.start({.environment = {"http_proxy=" + proxy.url(), "ALL_PROXY=" + proxy.url()}});
  EXPECT_EQ(frontier.fetch(site.url()).status(), 200U);
  EXPECT_EQ(proxy.connections(), 0);
}

TEST_F(Fetch, TakesAProxysRefusalForNoAnswerOfTheSite) {
  const MockServer proxy([](const HttpRequest&) { return HttpResponse{.status = 407}; });
  frontier.settings().set_proxy(proxy.url(""));
  frontier.start();
  for (const char* url : {"http://site.test/", "https://site.test/"}) {
    const Report report = frontier.fetch(url);
    EXPECT_THAT(report.outcome(), ::testing::AnyOf(Report::NO_NETWORK, Report::UNREACHABLE));
    EXPECT_THAT(report.reason(), HasSubstr("407"));
  }
}

TEST_F(Fetch, UsesTheConfiguredProxyAndKeepsItsPasswordOutOfReports) {
  std::optional<MockServer> proxy(std::in_place, page_with_one_link);
  frontier.settings().set_proxy("http://user:hunter2@127.0.0.1:" + std::to_string(proxy->port()));
  frontier.start({.environment = {"no_proxy=*"}});
  wire::Lease lease;
  lease.set_url("http://site.localhost:1/a");
  EXPECT_EQ(frontier.fetch(lease).outcome(), Report::REFUSED);
  lease.set_reach(wire::Lease::PRIVATE);
  EXPECT_EQ(frontier.fetch(lease).status(), 200U);
  EXPECT_THAT(proxy->targets(), ElementsAre(lease.url()));
  proxy.reset();
  const Report report = frontier.fetch(lease);
  EXPECT_EQ(report.outcome(), Report::NO_NETWORK);
  EXPECT_THAT(report.reason(),
              ::testing::AllOf(HasSubstr("fetch.proxy"), Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace bloomfront::testing
