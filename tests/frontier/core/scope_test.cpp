#include <gtest/gtest.h>

#include "tests/frontier/core/scenario.h"

namespace bloomfront::testing {
namespace {

using ScopeSpan = Settings::Scope::Span;

Urls followed_under(ScopeSpan span) {
  Scenario s;
  s.settings.scope.span = span;
  s.start({"http://example.co.uk/docs/index.html"});
  s.start({});  // The roots are stored.
  s.report("http://example.co.uk/docs/index.html",
           page({"http://example.co.uk/docs/a", "http://example.co.uk/blog",
                 "https://www.example.co.uk/docs/b", "http://example.co.uk:81/docs/",
                 "http://shop.example.co.uk/", "http://other.co.uk/"}));
  Urls urls = s.drain();
  std::sort(urls.begin(), urls.end());
  return urls;
}

TEST(Scope, EachSpanTakesInMore) {
  EXPECT_EQ(followed_under(ScopeSpan::kPrefix),
            (Urls{"http://example.co.uk/docs/a", "https://www.example.co.uk/docs/b"}));
  EXPECT_EQ(followed_under(ScopeSpan::kHost),
            (Urls{"http://example.co.uk/blog", "http://example.co.uk/docs/a",
                  "https://www.example.co.uk/docs/b"}));
  EXPECT_EQ(followed_under(ScopeSpan::kDomain).size(), 5U);
  EXPECT_EQ(followed_under(ScopeSpan::kAny).size(), 6U);
}

TEST(Scope, RefusalsAreCountedByReasonAndNotMarkedSeen_C30) {
  Scenario s;
  s.settings.scope.include = {"/keep", "/more"};
  s.settings.scope.exclude = {"\\.zip$", "logout"};
  s.start({"http://a.test/"});
  std::string trap = "http://a.test/";
  for (int i = 0; i < 9; ++i) trap += "more/x/";
  s.report("http://a.test/",
           page({"http://a.test/keep", "http://a.test/other", "http://a.test/keep/logout", trap,
                 "http://a.test/keep?" + std::string(9000, 'q'), "http://b.test/keep"}));
  EXPECT_EQ(s.leased(), Urls{"http://a.test/keep"});
  for (const Refusal refusal :
       {Refusal::kNotIncluded, Refusal::kExcluded, Refusal::kRepeatedSegments, Refusal::kTooLong,
        Refusal::kOutOfSpan}) {
    EXPECT_EQ(s.refused(refusal), 1U) << describe(refusal);
  }
  const wire::Checked::Verdict verdict = s.check("http://a.test/keep/logout");
  EXPECT_FALSE(verdict.probably_seen());
  EXPECT_EQ(verdict.stopped_by(), "in scope.exclude: logout");
  EXPECT_TRUE(s.check("http://a.test/%6beep").probably_seen());
}

TEST(Scope, TimingDoesNotDecideDepth_C17) {
  Scenario s;
  s.settings.scope.max_depth = 3;
  s.settings.politeness.host_connections = 8;
  const std::string at = "http://a.test/";
  s.start({at});
  s.report(at, page({at + "a", at + "s"}));
  s.report(at + "a", page({at + "b"}));
  s.report(at + "s", trouble(wire::Report::BROKEN));
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1s);
  s.report(at + "s", page({at + "x"}));
  s.report(at + "b", page({at + "x"}));
  s.report(at + "x", page({at + "y"}));
  s.report(at + "y", page({at + "z"}));
  EXPECT_EQ(s.refused(Refusal::kTooDeep), 1U);
  EXPECT_FALSE(s.check(at + "z").probably_seen());
}

TEST(Scope, PageLimitsStopLeasingAndCountAcrossRuns) {
  Scenario s;
  s.settings.politeness.host_connections = 8;
  s.settings.scope.max_pages = 2;
  const Urls seeds{"http://a.test/1", "http://a.test/2", "http://a.test/3", "http://a.test/4"};
  s.start(seeds);
  s.start(seeds);  // What was in flight is not counted twice.
  EXPECT_EQ(s.drain().size(), 2U);
  EXPECT_EQ(s.status().end_reason(), "page limit");
  s.settings.scope.max_pages.reset();
  s.settings.scope.max_pages_per_host = 3;
  s.start(seeds);
  EXPECT_EQ(s.drain(), Urls{"http://a.test/3"});
  EXPECT_EQ(s.status().end_reason(), "page limit per host");
  EXPECT_EQ(s.status().queued(), 1U);
}

TEST(Scope, ANarrowerOneAppliesToTheQueueAndAWiderOneNeedsFromNow) {
  Scenario s;
  s.start({"http://a.test/"});
  s.report("http://a.test/", page({"http://a.test/x.zip", "http://a.test/y"}));
  s.settings.scope.exclude = {"zip"};
  s.start({});
  EXPECT_EQ(s.drain(), Urls{"http://a.test/y"});
  EXPECT_EQ(s.records().at(1).reason, "in scope.exclude: zip");

  s.settings.scope.exclude.clear();
  EXPECT_THROW(s.start({}), std::invalid_argument);
  s.options.from_now = true;
  s.start({});
  s.settings.filter.seed = 8;
  EXPECT_THROW(s.start({}), std::invalid_argument);
  s.settings.filter.seed.reset();
  s.start({});
  s.settings.url.sort_query = true;
  EXPECT_THROW(s.start({}), std::invalid_argument);
}

TEST(Scope, ABlocklistCoversSeedsLinksRedirectsAndTheQueue) {
  Scenario s;
  s.settings.scope.span = ScopeSpan::kAny;
  s.start({"http://queued.bad.test/", "http://a.test/1", "http://a.test/2"}, {});
  const TempDir lists;
  write_file(lists / "list.csv", "host,label\nbad.test,malware\n");
  s.options.blocklists = {Blocklist::open(lists / "list.csv")};
  s.start({"http://seed.bad.test/"});
  s.report("http://a.test/1", page({"http://link.bad.test/"}));
  s.report("http://a.test/2", redirect("http://target.bad.test/"));
  EXPECT_TRUE(s.frontier().ended());
  EXPECT_EQ(s.status().blocked(0).name(), "malware");
  EXPECT_EQ(s.status().blocked(0).count(), 4U);
  EXPECT_EQ(s.check("http://bad.test/").stopped_by(), "in scope.blocklist: malware");
}

TEST(Redirects, ATargetKeepsItsDepthGoesFirstAndIsFetchedOnce_C24) {
  Scenario s;
  const std::string at = "http://a.test/";
  s.start({at});
  s.report(at, page({at + "old1", at + "old2", at + "z"}));
  EXPECT_EQ(s.drain([&](const std::string& url) {
    return url.find("old") != std::string::npos ? redirect(at + "new") : page({at + "new"});
  }),
            (Urls{at + "old1", at + "new", at + "old2", at + "z"}));
  EXPECT_EQ(s.records().at(2).depth, 1);
  EXPECT_EQ(s.records().at(2).parent, at + "old1");
}

TEST(Redirects, ACookieGateIsPassedAndALoopFails_C23) {
  Scenario s;
  s.start({"http://a.test/a", "http://b.test/loop"});
  s.report("http://a.test/a", redirect("http://a.test/gate"));
  wire::Report gate = redirect("http://a.test/a");
  gate.add_set_cookies("ok=1; Path=/");
  gate.add_set_cookies("tls=1; Secure");
  gate.add_set_cookies("bad=1\r\nX-Injected: 1");
  s.report("http://a.test/gate", gate);
  EXPECT_EQ(s.lease("http://a.test/a").secret_headers(0), "Cookie: ok=1");
  EXPECT_EQ(s.lease("http://b.test/loop").secret_headers_size(), 0);
  s.report("http://a.test/a");
  EXPECT_EQ(s.drain(redirect).size(), s.settings.fetch.max_redirects + 1);
  ASSERT_EQ(s.records().size(), 4U);
  EXPECT_EQ(s.records().back().outcome, "failed");
}

TEST(Redirects, ASeedsTargetWidensTheScopeOnlyWithinItsDomainAndInheritsNoSecret) {
  Scenario s;
  s.settings.hosts = {{.name = "example.org", .headers = {"X-Token: t"}}};
  s.start({"http://me:pa%73s@example.org/", "http://short.test/x"});
  s.start({});
  const wire::Lease& seed = s.lease("http://example.org/");
  EXPECT_EQ(Urls(seed.secret_headers().begin(), seed.secret_headers().end()),
            (Urls{"X-Token: t", "Authorization: Basic bWU6cGFzcw=="}));
  s.report("http://example.org/", redirect("https://docs.example.org/"));
  s.report("http://short.test/x", redirect("http://far.test/"));
  EXPECT_EQ(s.lease("https://docs.example.org/").secret_headers_size(), 0);
  s.report("https://docs.example.org/", page({"https://docs.example.org/a"}));
  s.report("http://far.test/", redirect("http://far.test/home"));
  s.report("http://far.test/home", page({"http://far.test/a"}));
  EXPECT_EQ(s.drain(), Urls{"https://docs.example.org/a"});
  EXPECT_EQ(s.frontier().findings().strayed,
            Urls{"http://short.test/x redirects to http://far.test/"});
  EXPECT_EQ(read_file(s.path() / "crawl.jsonl").find("me:"), std::string::npos);
}

TEST(Sitemaps, ComeFromRobotsAndTheirNestingEnds_C31) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.start({"http://a.test/"});
  s.report("http://a.test/robots.txt", robots_file("Sitemap: /map\nSitemap: http://b.test/map\n"));
  s.report("http://a.test/");
  EXPECT_EQ(s.lease("http://a.test/map").kind(), wire::Lease::SITEMAP);
  const Urls maps = s.drain([](const std::string& url) {
    wire::Report index = page();
    index.set_sitemaps(url + '\n' + url + "x\n");
    return index;
  });
  EXPECT_EQ(maps.size(), 6U);
  EXPECT_EQ(s.refused(Refusal::kSitemapNesting), 2U);
}

TEST(Links, EverySourceAndTargetIsWrittenOnceThroughACrash) {
  Scenario s;
  s.settings.output.links = true;
  s.start({"http://a.test/"});
  s.report("http://a.test/", page({"http://a.test/", "http://b.test/out"}));
  s.start({});
  EXPECT_EQ(read_file(s.path() / "links.tsv"),
            "http://a.test/\thttp://a.test/\nhttp://a.test/\thttp://b.test/out\n");
}

}  // namespace
}  // namespace bloomfront::testing
