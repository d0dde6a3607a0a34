// The example Python worker beside a C++ one.
#include <csignal>
#include <optional>

#include "tests/e2e/crawl_fixture.h"
#include "tests/support/nginx.h"

namespace bloomfront::testing {
namespace {

class MixedWorkers : public CrawlFixture {
 protected:
  // Kills one of the two in mid-crawl, and starts it again.
  void crawl_manual_killing(std::size_t victim) {
    const std::filesystem::path manual = "/usr/share/doc/postgresql-doc-15/html";
    Nginx nginx(manual);
    const std::filesystem::path build =
        std::filesystem::path(bloomfront_program()).parent_path().parent_path();
    const ProcessOptions python_path{.environment = {"PYTHONPATH=" + (build / "python").string()}};
    const std::array<Words, 2> commands{
        Words{"/usr/bin/python3",
              source_path("frontier/protocol/python/examples/example_worker.py"), directory},
        Words{worker_program(), "--dir", directory, "--connections", "2"}};
    Process frontier(command("frontier", {nginx.url("/index.html"), "--politeness.delay", "10ms",
                                          "--politeness.host-connections", "8"}));
    ASSERT_TRUE(eventually([&] { return exists(directory / "frontier.sock"); }));

    // Python goes first, or the other would leave it nothing.
    std::array<std::optional<Process>, 2> workers;
    workers[0].emplace(commands[0], python_path);
    ASSERT_TRUE(eventually([&] { return status_count("fetched") >= 30; })) << workers[0]->err();
    workers[1].emplace(commands[1], python_path);
    ASSERT_TRUE(eventually([&] { return status_count("fetched") >= 200; }));
    workers[victim]->signal(SIGKILL);
    ASSERT_EQ(workers[victim]->wait().status, -SIGKILL);
    workers[victim].emplace(commands[victim], python_path);

    EXPECT_EQ(frontier.wait().status, 0);
    for (std::optional<Process>& worker : workers)
      EXPECT_EQ(worker->wait().status, 0) << worker->err();
    const std::multiset<std::string> fetched = fetched_urls();
    for (const auto& file : std::filesystem::directory_iterator(manual)) {
      if (file.path().extension() != ".html") continue;
      EXPECT_EQ(fetched.count(nginx.url('/' + file.path().filename().string())), 1U) << file;
    }
    // Only what the killed worker held may be asked for twice; the rest is robots.txt.
    EXPECT_LE(nginx.stop().size(), fetched.size() + 8 + 1);
    EXPECT_FALSE(warc_files(directory).empty()) << "The C++ worker fetched nothing.";
  }
};

TEST_F(MixedWorkers, FinishAManualAcrossAKillOfThePythonOne) { crawl_manual_killing(0); }
TEST_F(MixedWorkers, FinishAManualAcrossAKillOfTheCppOne) { crawl_manual_killing(1); }

}  // namespace
}  // namespace bloomfront::testing
