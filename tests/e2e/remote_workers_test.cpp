// Workers that reach their frontier over TCP.
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <deque>
#include <thread>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class RemoteWorkers : public CrawlFixture {
 protected:
  RemoteWorkers() {
    for (const char* name : {"frontier", "worker", "stranger"}) {
      EXPECT_EQ(run({bloomfront_program(), "keygen", scratch / name}).status, 0);
    }
  }

  [[nodiscard]] Words frontier_with_keys(const Words& more) const {
    return command("frontier", more + Words{"--listen", endpoint, "--politeness.delay", "0",
                                            "--server.key", scratch / "frontier.key",
                                            "--server.allow", scratch / "worker.pub"});
  }
  [[nodiscard]] Words keys(const std::string& own, const std::string& server = "frontier") const {
    return {"--key", scratch / (own + ".key"), "--server-key", scratch / (server + ".pub")};
  }
  [[nodiscard]] Words worker(const Words& more) const {
    return Words{worker_program(), "--connect", endpoint, "--dir", directory} + more;
  }

  std::string endpoint = "127.0.0.1:" + std::to_string(free_port());
};

bool has_said(const Process& process, const std::string& text) {
  return process.err().find(text) != std::string::npos;
}

TEST_F(RemoteWorkers, WithoutTheRightKeysGetNoWorkAndChangeNothing) {
  const MockServer server(numbered_site(10));
  Process frontier(frontier_with_keys({server.url("/0")}));
  ASSERT_TRUE(eventually([&] { return exists(directory / "frontier.sock"); }));
  for (const auto& [flags, why] :
       std::map<Words, std::string>{{{}, "--key"},
                                    {keys("stranger"), "server.allow"},
                                    {keys("worker", "stranger"), "--server-key"}}) {
    const Finished refused = run(worker(flags));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr(why));
    const Words connect = Words{"--connect", endpoint} + flags;
    expect_one_line(run(Words{bloomfront_program(), "stop"} + connect), 1, why);
    expect_one_line(run(Words{bloomfront_program(), "add", server.url("/99")} + connect), 1, why);
  }
  EXPECT_EQ(server.connections(), 0);
  EXPECT_EQ(run(worker(keys("worker"))).status, 0);
  EXPECT_EQ(frontier.wait().status, 0);
  expect_whole_site(server, 10);
}

TEST_F(RemoteWorkers, AreNotListenedForOffLoopbackWithoutKeys) {
  expect_one_line(run(command("frontier", {"http://127.0.0.1:1/", "--listen", "0.0.0.0:7400"})), 2,
                  "bloomfront keygen");
}

TEST_F(RemoteWorkers, TwoHundredShareOneCrawl) {
  const MockServer server(numbered_site(3000, 100ms));
  Process frontier(frontier_with_keys({"--keep-running", "--politeness.host-connections", "400"}));
  std::deque<Process> workers;
  for (int i = 0; i < 200; ++i)
    workers.emplace_back(worker(keys("worker") + Words{"--connections", "2"}));
  for (const Process& each : workers)
    ASSERT_TRUE(eventually([&] { return has_said(each, "joined"); }));

  ASSERT_EQ(run(command("add", {server.url("/0")})).status, 0);
  ASSERT_TRUE(eventually([&] { return server.request_count() > 3000; }, 120s));
  EXPECT_EQ(run({bloomfront_program(), "stop", "--dir", directory}).status, 0);
  EXPECT_EQ(frontier.wait().status, 0);
  for (Process& each : workers) {
    EXPECT_EQ(each.wait().status, 0);
    EXPECT_FALSE(has_said(each, "after 0 fetches"));
  }
  expect_whole_site(server, 3000);
  expect_every_fetch_archived();
}

// A machine of its own, as far as the network goes.
class NetworkNamespace {
 public:
  explicit NetworkNamespace(const std::string& role)
      : name_("bloomfront-" + role + "-" + std::to_string(::getpid())),
        made_(run({"ip", "netns", "add", name_}).status == 0) {}
  ~NetworkNamespace() {
    if (made_) run({"ip", "netns", "delete", name_});
  }

  [[nodiscard]] bool made() const { return made_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Words inside(const Words& command) const {
    return Words{"ip", "netns", "exec", name_} + command;
  }
  void ip(const Words& words) const {
    const Finished finished = run(Words{"ip", "-n", name_} + words);
    ASSERT_EQ(finished.status, 0) << finished.err;
  }
  // Sockets that `action` opens belong to the namespace.
  void call_inside(const std::function<void()>& action) const {
    std::thread([&] {
      const int file = ::open(("/run/netns/" + name_).c_str(), O_RDONLY | O_CLOEXEC);
      if (::setns(file, CLONE_NEWNET) == 0) action();
      ::close(file);
    }).join();
  }

 private:
  std::string name_;
  bool made_;
};

TEST_F(RemoteWorkers, FinishACrawlThroughAPartitionAndAFrontierRestart) {
  const NetworkNamespace here("frontier");
  const NetworkNamespace there("workers");
  if (!here.made() || !there.made()) GTEST_SKIP() << "network namespaces need root and iproute2";
  here.ip({"link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", there.name()});
  here.ip({"address", "add", "10.0.0.1/24", "dev", "wire"});
  there.ip({"address", "add", "10.0.0.2/24", "dev", "wire"});
  here.ip({"link", "set", "wire", "up"});
  for (const char* device : {"wire", "lo"}) there.ip({"link", "set", device, "up"});
  endpoint = "10.0.0.1:7400";

  std::optional<MockServer> server;
  there.call_inside([&server] { server.emplace(numbered_site(600, 30ms)); });
  ASSERT_TRUE(server);
  const Words start_frontier =
      here.inside(frontier_with_keys({server->url("/0"), "--politeness.host-connections", "4"}));
  std::optional<Process> frontier(std::in_place, start_frontier);
  Process first(there.inside(worker(keys("worker"))));
  Process second(there.inside(worker(keys("worker"))));
  const auto reached = [&server](std::size_t count) {
    return eventually([&] { return server->request_count() >= count; });
  };

  ASSERT_TRUE(reached(100));
  here.ip({"link", "set", "wire", "down"});
  ASSERT_TRUE(eventually([&] {
    return has_said(first, "joining again") && has_said(second, "joining again");
  })) << first.err();
  ASSERT_TRUE(eventually([&] { return status_count("in_flight") == 0; }));
  here.ip({"link", "set", "wire", "up"});
  ASSERT_TRUE(reached(300));
  frontier.emplace(start_frontier);  // Kills the old one first.

  EXPECT_EQ(frontier->wait().status, 0);
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_EQ(second.wait().status, 0);
  expect_whole_site(*server, 600);
  expect_every_fetch_archived();
  EXPECT_LE(server->targets().size(), 600U + 2 * 4);
}

}  // namespace
}  // namespace bloomfront::testing
