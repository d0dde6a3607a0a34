#include <gtest/gtest.h>

#include "tests/frontier/core/scenario.h"

namespace bloomfront::testing {
namespace {

TEST(Politeness, TheDelayRunsFromTheEndOfAFetchAcrossAllWorkers_C32) {
  Scenario s;
  s.settings.politeness.delay = 5s;
  s.start({"http://a.test/1", "http://a.test/2", "http://b.test/1"}, {"w1", "w2"});
  EXPECT_EQ(s.leased(), (Urls{"http://a.test/1", "http://b.test/1"}));
  s.pass(7s);
  s.report("http://a.test/1");
  s.report("http://b.test/1");
  s.pass(4999ms);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1ms);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/2"});
  s.report("http://a.test/2");
  EXPECT_EQ(s.status().end_reason(), "finished");
}

TEST(Politeness, SchemesAndPortsOfAHostShareItsConnections) {
  Scenario s;
  s.start({"http://a.test/", "https://a.test/", "http://a.test:81/", "http://www.a.test/"});
  EXPECT_EQ(s.leased(), (Urls{"http://a.test/", "http://www.a.test/"}));
}

TEST(Politeness, ADomainGroupTakesTurnsAndAHostSectionOverridesTheDefaults) {
  Scenario s;
  s.settings.politeness.group = Settings::Politeness::Group::kDomain;
  s.settings.hosts = {{.name = "fast.example.org", .connections = 2}};
  s.start({"http://a.example.com/1", "http://a.example.com/2", "http://b.example.com/1",
           "http://fast.example.org/1", "http://fast.example.org/2", "http://fast.example.org/3"});
  EXPECT_EQ(s.leased(), (Urls{"http://a.example.com/1", "http://fast.example.org/1",
                              "http://fast.example.org/2"}));
  s.report("http://a.example.com/1");
  EXPECT_EQ(s.leased().front(), "http://b.example.com/1");
}

TEST(Politeness, InternationalSpellingsOfAHostAreOneHost_C10) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.start({"http://bücher.example/a", "http://xn--bcher-kva.example/a",
           "http://B%C3%9Ccher.example/b"});
  const std::string host = "http://xn--bcher-kva.example";
  EXPECT_EQ(s.drain(), (Urls{host + "/robots.txt", host + "/a", host + "/b"}));
}

TEST(Politeness, NoHostStarvesAnother) {
  Scenario s;
  s.settings.politeness.host_connections = 32;
  Urls seeds;
  for (int i = 0; i < 100; ++i) seeds.push_back("http://big.test/" + std::to_string(i));
  seeds.emplace_back("http://small.test/");
  s.start(seeds, {"w"}, 1);
  EXPECT_EQ(s.drain().at(1), "http://small.test/");
}

TEST(Politeness, EachHostGetsOnePageAndThenVisitsOfEightThatKeepTheDelay) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.settings.politeness.delay = 1s;
  Urls seeds;
  for (const char host : std::string("abcdef")) {
    for (int page = 0; page < 17; ++page) {
      seeds.push_back(std::string("http://") + host + ".test/" + std::to_string(page));
    }
  }
  s.start(seeds, {"w"}, 1);
  std::string hosts;
  for (; !s.leased().empty(); s.report(s.leased().front())) {
    hosts += s.leased().front().at(7);
    s.pass(1s);
  }
  // While one host waits out its delay, another has the worker.
  EXPECT_EQ(hosts.substr(0, 60),
            "ababcdcdefef"
            "ababababababababcdcdcdcdcdcdcdcdefefefefefefefef");
}

TEST(Politeness, ARedirectedRobotsFileDoesNotLengthenTheFirstVisit) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.start({"http://a.test/1", "http://a.test/2", "http://b.test/1"}, {"w"}, 1);
  s.report("http://a.test/robots.txt", redirect("http://a.test/moved"));
  EXPECT_EQ(s.drain(), (Urls{"http://a.test/moved", "http://a.test/1", "http://b.test/robots.txt",
                             "http://b.test/1", "http://a.test/2"}));
}

TEST(Politeness, ADomainOfManyNewHostsStarvesNoOther) {
  Scenario s;
  s.settings.politeness.group = Settings::Politeness::Group::kDomain;
  s.settings.politeness.host_connections = 4;
  Urls seeds;
  for (int i = 0; i < 50; ++i) seeds.push_back("http://h" + std::to_string(i) + ".example.com/");
  seeds.emplace_back("http://small.test/");
  s.start(seeds, {"w"}, 1);
  EXPECT_EQ(s.drain().at(1), "http://small.test/");
}

TEST(Politeness, AThrottledPageThatWaitsForTheArchiveHoldsItsHost_C35) {
  Scenario s;
  s.settings.politeness.host_connections = 2;
  s.start({"http://a.test/1", "http://a.test/2", "http://a.test/3"});
  s.note_throttled("http://a.test/1");
  s.note_throttled("http://a.test/1");
  s.report("http://a.test/2");
  s.pass(5s);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/1"});
  s.report("http://a.test/1", page({}, 429));
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(60s);
  EXPECT_EQ(s.drain(), (Urls{"http://a.test/1", "http://a.test/3"}));
}

TEST(Politeness, APageThatWaitsForTheArchiveFreesItsHostOnce) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.settings.politeness.delay = 1s;
  s.start({"http://a.test/1", "http://a.test/2", "http://a.test/3"});
  s.note_fetched("http://a.test/robots.txt");
  s.report("http://a.test/robots.txt");
  s.pass(1s);
  s.note_fetched("http://a.test/1");
  s.pass(999ms);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/1"});
  s.pass(1ms);
  EXPECT_EQ(s.leased(), (Urls{"http://a.test/1", "http://a.test/2"}));
  s.note_fetched("http://a.test/1");
  s.report("http://a.test/1");
  s.pass(5s);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/2"});

  s.note_fetched("http://a.test/2");
  s.crash("w");
  s.join("w");
  s.pass(1s);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/2"});
}

TEST(Politeness, ARestartWaitsOneDelayAndKeepsABackOff_C35) {
  Scenario s;
  s.settings.politeness.delay = 2s;
  s.start({"http://a.test/", "http://b.test/"});
  wire::Report slow_down = page({}, 429);
  slow_down.set_retry_after_ms(1'000'000'000'000);
  s.report("http://a.test/", slow_down);
  s.start({});
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(2s);
  EXPECT_EQ(s.drain(), Urls{"http://b.test/"});
  s.pass(s.settings.politeness.max_back_off - 3s);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1s);
  EXPECT_EQ(s.drain(), Urls{"http://a.test/"});
}

TEST(Politeness, ADelayChangedWhileRunningAppliesToTheWaitUnderWay) {
  Scenario s;
  s.settings.politeness.delay = 60s;
  s.start({"http://a.test/1", "http://a.test/2"});
  s.report("http://a.test/1");
  s.control(wire::Control::SET_DELAY, "A.test", 2s);
  s.pass(1999ms);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1ms);
  EXPECT_EQ(s.leased(), Urls{"http://a.test/2"});
}

TEST(Leases, AHostStaysWithItsWorkerWhileTheLoadIsEven) {
  Scenario s;
  s.start({"http://a.test/1", "http://a.test/2", "http://a.test/3"}, {"w1", "w2", "w3"});
  const std::string first = s.holder("http://a.test/1");
  s.report("http://a.test/1");
  EXPECT_EQ(s.holder("http://a.test/2"), first);
  s.report("http://a.test/2");
  EXPECT_EQ(s.holder("http://a.test/3"), first);
}

TEST(Leases, ASilentWorkerLosesItsUrlAtNoCostButASlowOneKeepsIt_C15) {
  Scenario s;
  s.settings.fetch.retries = 0;
  s.start({"http://a.test/"}, {"slow"});
  s.join("other");
  s.pass(10min);
  EXPECT_EQ(s.holder("http://a.test/"), "slow");
  wire::Request late = s.last_exchange;
  wire::Report& report = *late.mutable_exchange()->add_reports() = page();
  report.set_lease(s.lease("http://a.test/").id());

  s.mute("slow");
  s.pass(15s);
  EXPECT_EQ(s.holder("http://a.test/"), "other");
  s.frontier().receive("slow", late, s.now);
  s.settle();
  EXPECT_EQ(s.last_error.value().code(), wire::Error::UNKNOWN_SESSION);
  s.report("http://a.test/");
  EXPECT_EQ(s.records().size(), 1U);
  EXPECT_EQ(s.status().fetched(), 1U);
}

TEST(Leases, AReportThatArrivesTwiceCountsOnce_C15) {
  Scenario s;
  s.start({"http://a.test/"});
  s.report("http://a.test/", page({"http://a.test/next"}));
  s.frontier().receive("w", s.last_exchange, s.now);
  s.settle();
  EXPECT_EQ(s.status().fetched(), 1U);
  EXPECT_EQ(s.status().discovered(), 2U);
}

TEST(Leases, AUrlThatKillsWorkersIsTriedAloneAndGivenUp) {
  Scenario s;
  s.start({"http://a.test/poison", "http://b.test/", "http://c.test/"});
  int deaths = 0;
  while (!s.frontier().ended()) {
    const Urls leased = s.leased();
    ASSERT_EQ(leased.size(), deaths == 0 ? 3U : 1U);
    if (leased.front() != "http://a.test/poison") {
      s.report(leased.front());
      continue;
    }
    ASSERT_LT(++deaths, 10);
    s.crash("w");
    s.join("w");
  }
  EXPECT_EQ(s.status().fetched(), 2U);
  EXPECT_EQ(s.status().failed(), 1U);
}

TEST(Leases, PriorityGoesFirstWithinAHostAndAcrossHosts) {
  Scenario s;
  s.start({"http://a.test/1", "http://b.test/1", "http://c.test/1"}, {});
  s.add({"http://c.test/urgent"}, 9);
  s.join("w", 1);
  EXPECT_EQ(s.drain().front(), "http://c.test/urgent");
}

TEST(Leases, AHostStaysAheadUntilItsPrioritySeedsAreDone) {
  Scenario s;
  s.start({"http://a.test/1", "http://b.test/1", "http://b.test/2"}, {});
  Urls urgent;
  for (int i = 0; i < 20; ++i) urgent.push_back("http://b.test/urgent" + std::to_string(i));
  s.add(urgent, 9);
  s.join("w", 1);
  const Urls order = s.drain();
  EXPECT_EQ(Urls(order.begin(), order.begin() + 20), urgent);
}

TEST(Leases, PauseHoldsAndStopDrains) {
  Scenario s;
  s.start({"http://a.test/1", "http://a.test/2", "http://a.test/3"});
  s.control(wire::Control::PAUSE);
  s.report("http://a.test/1");
  EXPECT_EQ(s.leased(), Urls{});
  EXPECT_EQ(s.status().state(), "paused");
  s.control(wire::Control::RESUME);
  s.control(wire::Control::STOP);
  EXPECT_FALSE(s.frontier().ended());
  s.report("http://a.test/2");
  EXPECT_EQ(s.status().end_reason(), "stopped");
  EXPECT_EQ(s.status().queued(), 1U);
}

TEST(Leases, MalformedRequestsCostOnlyThemselves) {
  Scenario s;
  s.start({"http://a.test/"});
  s.frontier().receive("stranger", std::string_view("\xff\xff\xff"), s.now);
  s.settle();
  EXPECT_EQ(s.last_error.value().code(), wire::Error::MALFORMED);
  s.frontier().receive("stranger", std::string_view(), s.now);
  s.settle();
  EXPECT_EQ(s.last_error.value().code(), wire::Error::WRONG_VERSION);

  wire::Report odd =
      page({"HTTP://A.test:80/x/../b#top", "file:///etc/passwd", "http://u:p@a.test/c"});
  odd.set_type("\"}\n\xff");
  s.report("http://a.test/", odd);
  EXPECT_EQ(s.lease("http://a.test/b").secret_headers_size(), 0);
  EXPECT_EQ(s.drain(), (Urls{"http://a.test/b", "http://a.test/c"}));
  EXPECT_EQ(s.records().at(0).type, "\"}??");
}

TEST(Failures, BeingSeenDoesNotBlockARetryAndRetryFailedQueuesItAgain_C25) {
  Scenario s;
  s.start({"http://a.test/"});
  for (const Millis wait : {500ms, 1000ms, 2000ms}) {
    s.report("http://a.test/", trouble(wire::Report::BROKEN));
    s.pass(wait - 1ms);
    ASSERT_EQ(s.leased(), Urls{});
    s.pass(1ms);
  }
  s.report("http://a.test/", trouble(wire::Report::BROKEN));
  EXPECT_EQ(s.records().at(0).outcome, "failed");
  s.start({"http://a.test/"});
  EXPECT_EQ(s.leased(), Urls{});
  s.options.retry_failed = true;
  s.start({"http://a.test/"});
  EXPECT_EQ(s.drain(), Urls{"http://a.test/"});
  s.start({"http://a.test/"});
  EXPECT_EQ(s.leased(), Urls{});
}

// Reports `outcome` for whatever is leased until the run ends, and returns how long that took.
Millis fail_until_ended(Scenario& s, wire::Report::Outcome outcome) {
  const WallTime start = s.now.wall;
  while (!s.frontier().ended() && s.now.wall - start < 1h) {
    s.drain([&](const std::string&) { return trouble(outcome); });
    if (!s.frontier().ended()) s.pass(500ms);
  }
  return s.now.wall - start;
}

TEST(Failures, AHostThatNeverAnsweredIsParkedWithinSeconds) {
  Scenario s;
  s.start({"http://typo.test/"});
  EXPECT_LE(fail_until_ended(s, wire::Report::NO_SUCH_HOST), 4s);
  EXPECT_EQ(s.status().end_reason(), "hosts parked");
  s.start({});
  EXPECT_EQ(s.drain(), Urls{"http://typo.test/"});
}

TEST(Failures, AnOutageBurnsNothing) {
  for (const auto outcome : {wire::Report::NO_NETWORK, wire::Report::UNREACHABLE}) {
    Scenario s;
    s.start({"http://a.test/"});
    s.report("http://a.test/", page({"http://a.test/1", "http://a.test/2"}));
    const Millis patience = fail_until_ended(s, outcome);
    EXPECT_GE(patience, 10min);
    EXPECT_LE(patience, 11min);
    EXPECT_EQ(s.status().failed(), 0U);
    EXPECT_EQ(s.status().queued(), 2U);
  }
}

TEST(Failures, AHostThatBreaksEveryAnswerKeepsMostOfItsQueue) {
  Scenario s;
  s.settings.politeness.robots = true;
  Urls seeds;
  for (int i = 0; i < 100; ++i) seeds.push_back("http://a.test/" + std::to_string(i));
  s.start(seeds);
  s.report("http://a.test/robots.txt", page({}, 404));
  fail_until_ended(s, wire::Report::BROKEN);
  EXPECT_EQ(s.status().end_reason(), "hosts parked");
  EXPECT_GE(s.status().queued(), 98U);
}

TEST(Robots, NothingIsFetchedUntilTheRulesArriveAndTheyLastADay_C33) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.options.keep_running = true;
  s.start({"http://a.test/open", "http://a.test/private/x"});
  for (const std::uint32_t status : {503, 429, 500}) {
    ASSERT_EQ(s.leased(), Urls{"http://a.test/robots.txt"});
    s.report("http://a.test/robots.txt", page({}, status));
    ASSERT_EQ(s.leased(), Urls{});
    s.pass(5s);
  }
  s.report("http://a.test/robots.txt",
           robots_file("User-agent: *\nDisallow: /private\nCrawl-delay: 3\n"));
  s.pass(2999ms);
  EXPECT_EQ(s.leased(), Urls{});
  s.pass(1ms);
  EXPECT_EQ(s.drain(), Urls{"http://a.test/open"});
  s.pass(3s);
  EXPECT_EQ(s.records().at(1).outcome, "skipped");
  EXPECT_EQ(s.records().at(1).reason, "robots.txt line 2: Disallow: /private");

  s.start({"http://a.test/later"});
  EXPECT_EQ(s.check("http://a.test/private/y").stopped_by(), s.records().at(1).reason);
  s.pass(3s);
  EXPECT_EQ(s.drain(), Urls{"http://a.test/later"});
  s.pass(24h);
  s.add({"http://a.test/tomorrow"});
  EXPECT_EQ(s.leased(), Urls{"http://a.test/robots.txt"});
}

TEST(Robots, ItsRedirectsLeaveTheScopeButNotTheGuardOrTheHopLimit) {
  Scenario s;
  s.settings.politeness.robots = true;
  s.start({"http://127.0.0.1:81/", "http://loop.test/"});
  EXPECT_EQ(s.lease("http://127.0.0.1:81/robots.txt").reach(), wire::Lease::PRIVATE);
  s.report("http://127.0.0.1:81/robots.txt", redirect("http://127.0.0.1:82/rules"));
  EXPECT_EQ(s.lease("http://127.0.0.1:82/rules").reach(), wire::Lease::PUBLIC);
  s.report("http://127.0.0.1:82/rules", trouble(wire::Report::REFUSED));
  EXPECT_EQ(s.records().at(0).outcome, "failed");
  const Urls asked = s.drain(
      [](const std::string& url) { return url.ends_with(".txt") ? redirect(url) : page(); });
  EXPECT_EQ(asked.size(), 7U);
  EXPECT_EQ(asked.back(), "http://loop.test/");
}

}  // namespace
}  // namespace bloomfront::testing
