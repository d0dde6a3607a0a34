// Redirects, retries, limits, the address guard and secrets, through the whole crawl.
#include <atomic>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

using Fetching = CrawlFixture;

TEST_F(Fetching, PassesACookieGateAndEndsARedirectLoop_C23) {
  const MockServer server([](const HttpRequest& request) -> HttpResponse {
    const std::string& target = request.target;
    const auto has = [&](const char* cookie) {
      return request.header("Cookie").find(cookie) != std::string::npos;
    };
    if (target == "/") return page_linking({"/a", "/b", "/loop"});
    if (target == "/loop") return redirect_to("/loop");
    if (target == "/a" && has("a=1")) return page_linking({"/after-a"});
    if (target == "/a") return {.status = 302, .headers = {"Location: /a", "Set-Cookie: a=1"}};
    if (target == "/b") return has("b=1") ? page_linking({"/after-b"}) : redirect_to("/gate");
    if (target == "/gate") return {.status = 302, .headers = {"Location: /b", "Set-Cookie: b=1"}};
    return not_found();
  });
  crawl({server.url(), "--fetch.max-redirects", "5"});
  EXPECT_EQ(server.count("/after-a"), 1);
  EXPECT_EQ(server.count("/after-b"), 1);
  EXPECT_EQ(server.count("/loop"), 6);
  EXPECT_EQ(record_of(server.url("/loop")).outcome, "failed");
}

TEST_F(Fetching, TreatsEachRedirectHopAsAnyOtherUrl_C24) {
  const MockServer elsewhere(site_of({}));
  const MockServer server(
      site_of({{"/robots.txt", plain_text("User-agent: *\nDisallow: /private")},
               {"/", page_linking({"/old1", "/old2", "/new", "/sneak", "/out"})},
               {"/old1", redirect_to("/new")},
               {"/old2", redirect_to("/new")},
               {"/sneak", redirect_to("/private")},
               {"/out", redirect_to(elsewhere.url())}}));
  EXPECT_EQ(run(command("crawl", {server.url(), "--politeness.delay", "100ms"})).status, 0);
  EXPECT_THAT(server.targets(),
              UnorderedElementsAre("/", "/old1", "/old2", "/new", "/sneak", "/out"));
  EXPECT_THAT(record_of(server.url("/private")).reason, HasSubstr("Disallow: /private"));
  EXPECT_EQ(elsewhere.connections(), 0);
  expect_delay_kept(server.requests(), 100ms);
}

TEST_F(Fetching, RetriesADroppedConnectionTheSetNumberOfTimes_C25) {
  const MockServer server([](const HttpRequest& request) {
    if (request.target == "/b" || (request.target == "/a" && request.visit <= 2))
      return raw_bytes();
    // libcurl itself asks again when a kept connection drops, so none is kept here.
    HttpResponse page = page_linking({"/a", "/b"});
    page.headers = {"Connection: close"};
    return page;
  });
  crawl({server.url(), "--fetch.retries", "2"});
  EXPECT_EQ(record_of(server.url("/a")).status, 200);
  EXPECT_EQ(record_of(server.url("/b")).outcome, "failed");
  EXPECT_EQ(server.count("/b"), 3);
}

TEST_F(Fetching, MarksABodyThatInflatesPastTheLimit_C28) {
  HttpResponse bomb{.headers = {"Content-Encoding: gzip"}};
  const std::string member = gzip_of(std::string(2'000'000, ' '));
  for (int i = 0; i < 100; ++i) bomb.body += member;
  const MockServer server(site_of({{"/", bomb}}));
  crawl({server.url(), "--fetch.max-size", "1MB"});
  EXPECT_EQ(record_of(server.url()).bytes, 1'000'000U);
  EXPECT_THAT(record_of(server.url()).reason, HasSubstr("cut"));
}

TEST_F(Fetching, KeepsTheDefaultSizeLimitsUnderAMemoryCap_C28) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer cannot start under a memory cap";
  std::string bomb;
  const std::string member = gzip_of(std::string(2'000'000, ' '));
  for (int i = 0; i < 1000; ++i) bomb += member;
  const auto endless = [](const HttpResponse::Send& send) {
    send("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n");
    for (const std::string piece(1 << 20, ' '); send(piece);) {
    }
  };
  std::vector<std::string> links(12);
  for (int i = 0; i < 12; ++i) links[i] = (i % 3 == 0 ? "bomb" : "endless") + std::to_string(i);
  const MockServer server([&](const HttpRequest& request) -> HttpResponse {
    if (request.target == "/") return page_linking(links);
    if (request.target.starts_with("/endless")) return {.raw = endless};
    return {.headers = {"Content-Encoding: gzip"}, .body = bomb};
  });
  const Finished finished =
      run(Words{"prlimit", "--data=500000000"} +
          command("crawl", {server.url(), "--workers", "1", "--politeness.delay", "0",
                            "--politeness.host-connections", "12", "--fetch.timeout", "2m"}));
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.err, Not(HasSubstr("started again")));
  for (const std::string& link : links) {
    EXPECT_EQ(record_of(server.url("/" + link)).bytes, 64'000'000U);
  }
}

TEST_F(Fetching, ParksADeadHostWithoutHoldingOthersAndTriesItInTheNextRun) {
  std::atomic<bool> down = true;
  const MockServer server([&down, site = numbered_site(5)](const HttpRequest& request) {
    return down && request.address == "127.0.0.2" ? raw_bytes() : site(request);
  });
  const Words seeds{server.url("/0"), server.url("/0", 1), "--fetch.retries", "1"};
  const Finished first = crawl(seeds);
  expect_whole_site(server, 5);
  EXPECT_THAT(first.err, HasSubstr("Parked " + server.url("", 1)));
  EXPECT_EQ(json_count(first.out, "queued"), 1U);
  down = false;
  EXPECT_EQ(json_count(crawl(seeds).out, "fetched"), 10U);
}

TEST_F(Fetching, QueuesFailedUrlsAgainOnlyWhenAsked) {
  const MockServer server([](const HttpRequest& request) {
    if (request.target == "/flaky" && request.visit == 1) return HttpResponse{.status = 500};
    return page_linking({request.target == "/flaky" ? "/behind" : "/flaky"});
  });
  const Words words{server.url(), "--fetch.retries", "0"};
  crawl(words);
  crawl(words);
  EXPECT_THAT(server.targets(), ElementsAre("/", "/flaky"));
  crawl(words + Words{"--retry-failed"});
  EXPECT_THAT(server.targets(), ElementsAre("/", "/flaky", "/flaky", "/behind"));
}

TEST_F(Fetching, AnOutageOfItsOwnNetworkFailsNoUrl) {
  std::vector<std::string> links(50);
  for (std::size_t i = 0; i < links.size(); ++i) links[i] = std::to_string(i);
  const auto site = [&links](const HttpRequest&) { return page_linking(links); };
  const auto through = [](int proxy_port) {
    return Words{"http://site.test/0",
                 "--fetch.retries",
                 "0",
                 "--politeness.park-after",
                 "1s",
                 "--fetch.proxy",
                 "http://127.0.0.1:" + std::to_string(proxy_port)};
  };
  const MockServer proxy(site);
  crawl(through(proxy.port()) + Words{"--scope.max-pages", "1"});
  const Finished cut_off = crawl(through(free_port()));
  EXPECT_THAT(cut_off.err, HasSubstr("fetch.proxy"));
  EXPECT_EQ(json_count(cut_off.out, "queued"), 49U);
  EXPECT_EQ(json_count(crawl(through(proxy.port())).out, "fetched"), 50U);
}

TEST_F(Fetching, AWorkerStartedByHandRotatesFilesUnderItsOwnDirectory) {
  const MockServer server(numbered_site(40, {}, 100'000));
  Process worker({worker_program(), "--connect", "ipc://" + (scratch / "socket").string(), "--dir",
                  scratch / "pages"});
  const Finished frontier = run(
      command("frontier", {server.url("/0"), "--listen", "ipc://" + (scratch / "socket").string(),
                           "--politeness.delay", "0", "--output.warc-size", "1MB"}));
  ASSERT_EQ(frontier.status, 0) << frontier.err;
  EXPECT_EQ(worker.wait().status, 0);
  EXPECT_FALSE(exists(directory / "warc"));
  EXPECT_GE(warc_files(scratch / "pages").size(), 3U);
  rename(scratch / "pages/warc", directory / "warc");
  expect_whole_site(server, 40);
  expect_every_fetch_archived();
}

TEST_F(Fetching, ReachesOnlyThePrivateAddressThatASeedSpeltOut_C29) {
  const MockServer second(site_of({}));
  const std::string port = ":" + std::to_string(second.port());
  write_file(scratch / "file.html", "<a href='" + second.url("/from-file") + "'>");
  const MockServer first(
      site_of({{"/", page_linking({"/name", "/dotted", "/integer", "/file"})},
               {"/name", redirect_to("http://localhost" + port + "/name")},
               {"/dotted", redirect_to(second.url("/dotted"))},
               {"/integer", redirect_to("http://2130706434" + port + "/integer")},
               {"/file", redirect_to("file://" + (scratch / "file.html").string())}}));
  const Words any_host{first.url(), "--scope.span", "any"};
  crawl(any_host);
  EXPECT_EQ(second.connections(), 0);
  EXPECT_THAT(record_of(second.url("/integer", 1)).reason, HasSubstr("fetch.allow-private"));

  directory = scratch / "allowed";
  crawl(any_host + Words{"--fetch.allow-private", "true"});
  EXPECT_THAT(second.targets(), UnorderedElementsAre("/name", "/dotted", "/integer"));
}

TEST_F(Fetching, CapsTheNestingAndSizeOfSitemaps_C31) {
  std::string huge = gzip_of("<urlset>");
  const std::string member = gzip_of(std::string(2'000'000, ' '));
  for (int i = 0; i < 30; ++i) huge += member;
  const MockServer server([&huge](const HttpRequest& request) -> HttpResponse {
    const std::string root = "http://" + request.header("Host");
    if (request.target == "/robots.txt") {
      return plain_text("Sitemap: " + root + "/index\nSitemap: " + root +
                        "/self\nSitemap: " + root + "/huge.xml.gz\n");
    }
    if (request.target == "/huge.xml.gz") return {.type = "application/gzip", .body = huge};
    if (request.target == "/") return page_linking({});
    const std::string next = request.target == "/self" ? "/self" : request.target + "x";
    return {
        .type = "application/xml",
        .body = "<sitemapindex><sitemap><loc>" + root + next + "</loc></sitemap></sitemapindex>"};
  });
  const Finished finished = crawl({server.url()});
  EXPECT_EQ(server.count("/self"), 1);
  EXPECT_EQ(server.count("/indexxx"), 1);
  EXPECT_LT(server.request_count(), 15U);
  EXPECT_EQ(json_count(finished.out, "refused/past the limit of nested sitemaps"), 1U);
  EXPECT_THAT(record_of(server.url("/huge.xml.gz")).reason, HasSubstr("50 MiB"));
}

TEST_F(Fetching, CrawlsOverHttpsOnlyWithATrustedCertificate) {
  const MockServer server(numbered_site(20), MockServer::Scheme::kHttps);
  const Finished untrusted = run(fast_crawl({server.url("/0")}));
  EXPECT_EQ(untrusted.status, 1);
  EXPECT_THAT(untrusted.err, HasSubstr("certificate"));
  EXPECT_EQ(server.request_count(), 0U);

  directory = scratch / "trusted";
  write_file(scratch / "ca.pem", server.certificate());
  crawl({server.url("/0"), "--fetch.ca-file", scratch / "ca.pem"});
  expect_whole_site(server, 20);
}

TEST_F(Fetching, SendsSecretsOnlyToTheirHostAndIntoNoLogOrArchive) {
  const MockServer other(site_of({}));
  const MockServer server(site_of({{"/", page_linking({"/a", other.url("/b", 1)})}}));
  write_file(scratch / "crawl.ini", "[host 127.0.0.1]\nheader = X-Token: hunter2\n");
  const Finished finished =
      crawl({"http://user:hunter2@" + server.url().substr(7), "--config", scratch / "crawl.ini",
             "--scope.span", "any", "--fetch.allow-private", "true", "--output.links", "true"});
  EXPECT_THAT(server.targets(), ElementsAre("/", "/a"));
  EXPECT_EQ(server.requests().back().header("X-Token"), "hunter2");
  EXPECT_EQ(server.requests().back().header("Authorization"), "Basic dXNlcjpodW50ZXIy");

  std::string public_text = finished.out + finished.err + read_file(directory / "crawl.jsonl") +
                            read_file(directory / "links.tsv") + other.requests().at(1).head;
  for (WarcRecord& record : read_warc_records(directory)) {
    public_text += record.fields["WARC-Target-URI"] + record.block;
  }
  EXPECT_THAT(public_text, Not(::testing::ContainsRegex("hunter2|dXNlcjpodW50ZXIy")));
}

}  // namespace
}  // namespace bloomfront::testing
