// How the worker program keeps its side of the protocol.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "tests/support/mock_server.h"
#include "tests/worker/scripted_frontier.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

bool has_reports(const wire::Request& request) { return !request.exchange().reports().empty(); }
bool is_goodbye(const wire::Request& request) { return request.exchange().leaving(); }

class WorkerSession : public ::testing::Test {
 protected:
  void give_and_wait_for_request(const std::string& target) {
    frontier.give({lease_of(server.url(target))});
    ASSERT_TRUE(eventually([&] { return server.count(target) == 1; }));
  }

  MockServer server{[](const HttpRequest& request) {
    if (request.target == "/stuck") return page_linking({}, 1h);
    if (request.target == "/busy") return HttpResponse{.status = 429};
    return page_linking({}, request.target == "/slow" ? 500ms : 0ms);
  }};
  ScriptedFrontier frontier;
};

TEST_F(WorkerSession, StartsBeforeItsFrontierAndOutlivesARestart_C15) {
  frontier.start_worker();
  ASSERT_TRUE(
      eventually([&] { return frontier.worker->err().find("waiting") != std::string::npos; }));
  frontier.listen();
  frontier.welcome();
  give_and_wait_for_request("/stuck");

  frontier.listen();
  frontier.refuse(frontier.next_request(), wire::Error::UNKNOWN_SESSION);
  frontier.welcome();
  EXPECT_THAT(frontier.next_request().exchange().holding(), ElementsAre());
  EXPECT_EQ(frontier.fetch(server.url()).status(), 200U);
  EXPECT_EQ(frontier.finish().status, 0);
}

TEST_F(WorkerSession, SendsAReportAgainUntilItIsAcknowledged) {
  frontier.start();
  frontier.give({lease_of(server.url())});
  frontier.next_request(has_reports);
  const wire::Request heartbeat = frontier.next_request();
  EXPECT_THAT(heartbeat.exchange().holding(), ElementsAre(1));
  frontier.acknowledge(heartbeat);
  frontier.refuse(frontier.next_request(has_reports), wire::Error::UNAVAILABLE);
  frontier.acknowledge(frontier.next_request(has_reports));
  frontier.next_request([](const auto& request) { return request.exchange().holding().empty(); });
  EXPECT_EQ(server.request_count(), 1U);
}

TEST_F(WorkerSession, FreesOrHoldsAHostBeforeItsPageIsArchived) {
  frontier.settings().set_write_warc(true);
  frontier.start();
  std::vector<std::uint64_t> fetched;
  std::vector<std::uint64_t> throttled;
  const auto fetch = [&](const std::string& target) {
    frontier.give({lease_of(server.url(target))});
    const wire::Request reported = frontier.next_request([&](const wire::Request& request) {
      for (const std::uint64_t lease : request.exchange().fetched()) fetched.push_back(lease);
      for (const std::uint64_t lease : request.exchange().throttled()) throttled.push_back(lease);
      return has_reports(request);
    });
    frontier.acknowledge(reported);
    return reported.exchange().reports(0);
  };
  fetch("/busy");
  fetch("/slow");
  wire::Report quick = fetch("/");
  for (int tries = 0; quick.ms() >= 10 && tries < 100; ++tries) quick = fetch("/");
  EXPECT_THAT(throttled, ElementsAre(1));
  EXPECT_THAT(fetched, ElementsAre(quick.lease()));
}

TEST_F(WorkerSession, StartsNoLeaseThatWentStaleWhileItWasFrozen) {
  frontier.terms.set_give_up_ms(1000);
  frontier.start();
  frontier.worker->signal(SIGSTOP);
  std::this_thread::sleep_for(100ms);
  frontier.give({lease_of(server.url("/stale"))});
  std::this_thread::sleep_for(1100ms);
  frontier.worker->signal(SIGCONT);
  frontier.terms.set_give_up_ms(60'000);
  frontier.welcome();
  frontier.fetch(server.url("/fresh"));
  EXPECT_THAT(server.targets(), ElementsAre("/fresh"));
}

TEST_F(WorkerSession, GivesUpOnAFrontierThatSendsWorkButAnswersNothing) {
  frontier.terms.set_give_up_ms(1000);
  frontier.start();
  frontier.next_request([this](const wire::Request& request) {
    frontier.give({});
    return request.has_hello();
  });
  EXPECT_THAT(frontier.worker->err(), HasSubstr("has not answered for 1s"));
}

TEST_F(WorkerSession, FinishesWhatIsInFlightOnSigterm) {
  frontier.start();
  give_and_wait_for_request("/slow");
  frontier.worker->signal(SIGTERM);
  frontier.next_request([](const auto& request) { return request.exchange().capacity() == 0; });
  const wire::Request report = frontier.next_request(has_reports);
  EXPECT_EQ(report.exchange().reports(0).status(), 200U);
  frontier.acknowledge(is_goodbye(report) ? report : frontier.next_request(is_goodbye));
  EXPECT_EQ(frontier.worker->wait().status, 0);
}

TEST_F(WorkerSession, ReturnsNewLeasesWhileLeavingAndStopsAtASecondSignal) {
  frontier.start();
  give_and_wait_for_request("/stuck");
  frontier.worker->signal(SIGINT);
  frontier.next_request([](const auto& request) { return request.exchange().capacity() == 0; });
  EXPECT_EQ(frontier.fetch(server.url()).outcome(), wire::Report::RETURNED);
  frontier.worker->signal(SIGINT);
  frontier.acknowledge(frontier.next_request(is_goodbye));
  EXPECT_EQ(frontier.worker->wait().status, 130);
}

TEST_F(WorkerSession, SendsOneLargeReportAtATimeAndKeepsUpItsHeartbeat) {
  std::vector<std::string> links;
  links.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) links.push_back(std::to_string(i));
  const MockServer wide([&links](const HttpRequest&) { return page_linking(links); });
  frontier.start();
  frontier.give(std::vector(8, lease_of(wide.url("/" + std::string(1000, 'd') + "/"))));
  const wire::Request first = frontier.next_request(has_reports);
  EXPECT_EQ(first.exchange().reports().size(), 1);
  for (int beat = 0; beat < 3; ++beat) EXPECT_FALSE(has_reports(frontier.next_request()));
  frontier.acknowledge(first);
  for (const wire::Report& report : frontier.collect(7)) {
    EXPECT_GT(report.links().size(), 10'000'000U);
  }
}

TEST_F(WorkerSession, SaysWhyItWasRefused) {
  frontier.listen();
  frontier.start_worker();
  frontier.refuse(frontier.next_request(), wire::Error::WRONG_VERSION);
  const Finished worker = frontier.worker->wait();
  EXPECT_EQ(worker.status, 1);
  EXPECT_THAT(worker.err, HasSubstr("as scripted"));
}

TEST(WorkerCommand, ExplainsItselfAndRefusesBadUsage) {
  EXPECT_THAT(run({worker_program(), "--help"}).out, HasSubstr("--server-key frontier.pub"));
  EXPECT_THAT(run({worker_program(), "--version"}).out, HasSubstr("bloomfront-worker "));
  for (const Words& words :
       {Words{}, Words{"--connect", "nowhere"}, Words{"--dir", ".", "--typo"},
        Words{"--dir", ".", "--connections", "0"}, Words{"--dir", ".", "--key", "absent.key"}}) {
    const Finished worker = run(Words{worker_program()} + words);
    EXPECT_EQ(worker.status, 2) << worker.err;
    EXPECT_EQ(std::count(worker.err.begin(), worker.err.end(), '\n'), 1) << worker.err;
  }
}

}  // namespace
}  // namespace bloomfront::testing
