// Kills, interruptions and full disks lose nothing.
#include <sched.h>
#include <sys/mount.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// A small file system that only this process and its children see. Where one cannot be mounted, a
// limit on the size of each file stands in for it.
class SmallDisk {
 public:
  explicit SmallDisk(const std::filesystem::path& path)
      : path_(path),
        mounted_(::unshare(CLONE_NEWNS) == 0 &&
                 ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                 ::mount("tmpfs", path.c_str(), "tmpfs", 0, nullptr) == 0) {}
  ~SmallDisk() {
    if (mounted_) ::umount2(path_.c_str(), MNT_DETACH);
  }

  [[nodiscard]] ProcessOptions with_room_for(std::uint64_t bytes) const {
    if (!mounted_) return {.max_file_bytes = bytes / 3};
    const auto space = std::filesystem::space(path_);
    const std::string size = "size=" + std::to_string(space.capacity - space.free + bytes);
    EXPECT_EQ(::mount("tmpfs", path_.c_str(), "tmpfs", MS_REMOUNT, size.c_str()), 0);
    return {};
  }

 private:
  std::filesystem::path path_;
  bool mounted_;
};

void expect_stopped_by_full_disk(const Finished& finished) {
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(finished.err, ::testing::ContainsRegex("No space left|File too large"));
}

class Crash : public CrawlFixture {
 protected:
  // Waits for `more` requests, or for the process to end.
  static void await_requests(const MockServer& server, std::size_t more, Process& process) {
    const std::size_t wanted = server.request_count() + more;
    ASSERT_TRUE(eventually([&] { return server.request_count() >= wanted || !process.running(); }))
        << process.err();
  }

  // Kills the frontier or a worker at random moments of a crawl, and then lets it finish. With
  // a `disk`, each run has little room.
  void crawl_through_kills(const MockServer& server, const Words& words, int kills,
                           const SmallDisk* disk = nullptr) {
    std::mt19937 random(7);
    std::optional<Process> process;
    for (int kill = 0; kill < kills;) {
      if (!process) {
        process.emplace(fast_crawl(words), disk != nullptr
                                               ? disk->with_room_for(400'000 + random() % 600'000)
                                               : ProcessOptions());
      }
      const unsigned choice = random() % 5;
      if (choice == 0) {
        std::this_thread::sleep_for(random() % 40 * 1ms);  // Often while it starts or recovers.
      } else {
        await_requests(server, 15 + random() % 20, *process);
      }
      if (!process->running()) {
        expect_stopped_by_full_disk(process->wait());
        ASSERT_LT(++times_full, disk != nullptr ? 10 * kills : 0);
        process.reset();
        continue;
      }
      ++kill;
      const std::vector<pid_t> workers = process->children();
      if (choice < 3 || workers.empty()) {
        process.reset();
      } else {
        ::kill(workers[random() % workers.size()], SIGKILL);
      }
    }
    process.reset();
    if (disk != nullptr) std::ignore = disk->with_room_for(500'000'000);
    crawl(words);
  }

  void expect_nothing_lost_in_fifty_kills(const SmallDisk* disk = nullptr) {
    constexpr int kPages = 2000;
    const MockServer server(numbered_site(kPages, 20ms, 20'000));
    crawl_through_kills(
        server,
        {server.url("/0"), "--politeness.host-connections", "6", "--filter.capacity", "100"}, 50,
        disk);
    expect_whole_site(server, kPages);
    expect_every_fetch_archived();
    EXPECT_LE(std::ssize(server.targets()), kPages + (50 + times_full) * 6);
    EXPECT_EQ(status_count("fetched"), kPages);
    for (const auto& file : warc_files(directory)) EXPECT_EQ(run({"gzip", "-t", file}).status, 0);
    RecordProperty("repeats", static_cast<int>(server.targets().size()) - kPages);
    RecordProperty("times_full", times_full);
  }

  int times_full = 0;
};

TEST_F(Crash, FiftyKillsLoseNoPageAndRepeatOnlyThoseInFlight_C11_C19) {
  expect_nothing_lost_in_fifty_kills();
}

TEST_F(Crash, FiftyKillsOnADiskThatKeepsFillingLoseNoPage_C11_C14) {
  const SmallDisk disk(scratch.path());
  expect_nothing_lost_in_fifty_kills(&disk);
  EXPECT_GT(times_full, 0);
}

TEST_F(Crash, ASnapshotThatDoesNotFitLosesNothing_C14) {
  const SmallDisk disk(scratch.path());
  constexpr int kUrls = 300'000;
  std::string urls;
  for (int i = 0; i < kUrls; ++i) urls += "http://a.test/" + std::to_string(i) + '\n';
  // With no worker, nothing is fetched.
  const Words frontier = command("frontier", {"--keep-running", "--filter.capacity", "30M"});
  {
    Process full(frontier, disk.with_room_for(100'000'000));
    ASSERT_TRUE(eventually([&] { return exists(directory / "frontier.sock"); }));
    run(command("add"), {.input = urls});  // The disk may fill before it ends.
    full.signal(SIGTERM);
    expect_stopped_by_full_disk(full.wait());
  }
  const std::uint64_t stored = status_count("queued");
  EXPECT_GT(stored, 0U);
  const Process cured(frontier, disk.with_room_for(500'000'000));
  ASSERT_TRUE(eventually([&] { return exists(directory / "frontier.sock"); }));
  EXPECT_EQ(json_count(run(command("add"), {.input = urls}).out, "seen"), stored);
  EXPECT_EQ(status_count("queued"), kUrls);
}

TEST_F(Crash, AnotherWarcReaderAgreesWithEveryDigestAfterKills) {
  const auto modules = source_path("build/node_modules");
  ASSERT_TRUE(exists(modules / "warcio")) << "scripts/test installs warcio";
  const MockServer server([site = numbered_site(400, 20ms, 50'000)](const HttpRequest& request) {
    HttpResponse page = site(request);
    if (request.target.ends_with('1')) {
      page.headers = {"Content-Encoding: gzip"};
      page.body = gzip_of(page.body);
    }
    return page;
  });
  crawl_through_kills(server, {server.url("/0"), "--politeness.host-connections", "6"}, 6);
  Words reader{"node", source_path("tests/e2e/read_warc.cjs")};
  for (const auto& file : warc_files(directory)) reader.push_back(file);
  const Finished read = run(reader, {.environment = {"NODE_PATH=" + modules.string()}});
  ASSERT_EQ(read.status, 0) << read.err;
  expect_whole_site(server, 400);
  for (const std::string& url : fetched_urls()) {
    ASSERT_NE(read.out.find(url + " 200 <!doctype html>\n"), std::string::npos) << url;
  }
}

TEST_F(Crash, EveryQueueReturnsAfterAStopAndAKill_C12) {
  const MockServer server(numbered_site(60, 20ms));
  const Words seeds{server.url("/0", 0), server.url("/0", 1), server.url("/0", 2)};
  for (const bool clean : {true, false}) {
    Process process(fast_crawl(seeds));
    await_requests(server, 30, process);
    if (clean) {
      EXPECT_EQ(run({bloomfront_program(), "stop", "--dir", directory}).status, 0);
      EXPECT_EQ(process.wait().status, 0);
      EXPECT_EQ(status_count("fetched"), server.targets().size());
    } else {
      process.signal(SIGKILL);
      process.wait();
    }
    EXPECT_GT(status_count("queued"), 3U);
    EXPECT_EQ(status_count("queued") + status_count("fetched"), status_count("admitted"));
  }
  crawl(seeds);
  const std::multiset<std::string> fetched = fetched_urls();
  EXPECT_EQ(fetched.size(), 180U);
  EXPECT_EQ(std::set(fetched.begin(), fetched.end()).size(), 180U);
}

TEST_F(Crash, CtrlCHalfwayThroughASitemapResumesWithNoRepeat_C13) {
  const MockServer server([](const HttpRequest& request) -> HttpResponse {
    if (request.target != "/sitemap.xml") return page_linking({}, 20ms);
    std::string urls;
    for (int i = 0; i < 100; ++i) {
      urls +=
          "<url><loc>http://" + request.header("Host") + "/" + std::to_string(i) + "</loc></url>";
    }
    return {.type = "application/xml", .body = "<urlset>" + urls + "</urlset>"};
  });
  const Words words{server.url("/sitemap.xml"), "--politeness.host-connections", "2"};
  Process process(fast_crawl(words));
  await_requests(server, 30, process);
  ::kill(-process.pid(), SIGINT);  // A terminal signals the whole process group.
  const Finished interrupted = process.wait();
  EXPECT_EQ(interrupted.status, 130);
  EXPECT_THAT(interrupted.err, ::testing::ContainsRegex("[Rr]esume"));
  EXPECT_GT(json_count(interrupted.out, "queued"), 0U);
  crawl(words);
  EXPECT_EQ(server.targets().size(), 101U);
  EXPECT_EQ(fetched_urls().size(), 101U);
}

TEST_F(Crash, SigtermForEveryProcessAtOnceLetsFetchesFinish) {
  const MockServer server(numbered_site(60, 100ms));
  const Words words{server.url("/0"), "--politeness.host-connections", "4"};
  Process process(fast_crawl(words));
  await_requests(server, 12, process);
  const std::vector<pid_t> workers = process.children();
  process.signal(SIGTERM);  // As systemd and a shutdown do.
  for (const pid_t worker : workers) ::kill(worker, SIGTERM);
  const Finished ended = process.wait();
  EXPECT_EQ(ended.status, 130);
  EXPECT_THAT(ended.err, ::testing::ContainsRegex("[Rr]esume"));
  EXPECT_EQ(json_count(ended.out, "fetched"), server.targets().size());
  crawl(words);
  EXPECT_EQ(server.targets().size(), 60U);
  expect_whole_site(server, 60);
}

TEST_F(Crash, ASecondCtrlCDoesNotWaitForAStuckFetch) {
  const MockServer server([](const HttpRequest& request) {
    return page_linking({}, request.target == "/" && request.visit == 1 ? 1h : 0h);
  });
  const Words words{server.url(), "--fetch.timeout", "1h"};
  Process process(fast_crawl(words));
  await_requests(server, 2, process);
  const std::size_t said = process.err().size();
  process.signal(SIGINT);
  ASSERT_TRUE(eventually([&] { return process.err().size() > said; }));
  EXPECT_TRUE(process.running());
  process.signal(SIGINT);
  EXPECT_EQ(process.wait().status, 130);
  crawl(words);
  EXPECT_EQ(record_of(server.url()).status, 200);
}

TEST_F(Crash, LocalWorkersDieWithTheirFrontier) {
  const MockServer server(numbered_site(1, 1h));
  Process process(fast_crawl({server.url("/0"), "--fetch.timeout", "1h"}));
  await_requests(server, 2, process);
  const std::vector<pid_t> workers = process.children();
  EXPECT_FALSE(workers.empty());
  process.signal(SIGKILL);
  for (const pid_t worker : workers) {
    std::error_code gone;
    const std::string program = "/proc/" + std::to_string(worker) + "/exe";
    EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(program, gone); }));
  }
}

TEST_F(Crash, GivesUpOnlyOnTheUrlThatKeepsKillingWorkers) {
  std::atomic<Process*> frontier = nullptr;
  const MockServer server([&, site = numbered_site(40, 20ms)](const HttpRequest& request) {
    if (request.target != "/30") return site(request);
    for (const pid_t worker : frontier.load()->children()) ::kill(worker, SIGKILL);
    return raw_bytes();
  });
  Process process(command("crawl", {server.url("/0"), "--workers", "1", "--politeness.delay", "0",
                                    "--politeness.host-connections", "8"}));
  frontier = &process;
  const Finished finished = process.wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(fetched_urls().size(), 39U);
  EXPECT_THAT(record_of(server.url("/30")).reason, HasSubstr("died"));
}

TEST_F(Crash, AFrozenWorkerLosesItsLeasesButASlowDownloadKeepsIts_C15) {
  const MockServer server([](const HttpRequest& request) {
    if (request.target == "/") return page_linking({"/frozen"}, 1s);
    return page_linking({}, request.target == "/slow" ? 18s : 0s);
  });
  Process frontier(command("frontier", {server.url(), server.url("/slow"), "--politeness.delay",
                                        "0", "--politeness.host-connections", "4"}));
  Process frozen({worker_program(), "--dir", directory, "--connections", "1"});
  ASSERT_TRUE(eventually([&] { return server.count("/") == 1; }));
  frozen.signal(SIGSTOP);
  Process live({worker_program(), "--dir", directory});
  ASSERT_TRUE(eventually([&] { return server.count("/frozen") == 1; }));
  frozen.signal(SIGCONT);
  EXPECT_EQ(frontier.wait().status, 0);
  EXPECT_EQ(frozen.wait().status, 0);
  EXPECT_EQ(server.count("/"), 2);
  EXPECT_EQ(server.count("/slow"), 1);
  EXPECT_EQ(fetched_urls().size(), 3U);
}

class FullDisk : public CrawlFixture, public ::testing::WithParamInterface<bool> {};

TEST_P(FullDisk, StopsTheCrawlWhichResumesOnceThereIsRoom_C14) {
  const bool warc = GetParam();
  const SmallDisk disk(scratch.path());
  const MockServer server(numbered_site(2000, 0ms, warc ? 5000 : 0));
  const Words words = fast_crawl({server.url("/0"), "--politeness.host-connections", "4",
                                  "--output.warc", warc ? "true" : "false"});
  for (const std::uint64_t room : {200'000, 30'000, 120'000, 250'000}) {
    expect_stopped_by_full_disk(run(words, disk.with_room_for(warc ? 4 * room : room)));
  }
  EXPECT_GT(server.request_count(), 100U);
  const Finished cured = run(words, disk.with_room_for(500'000'000));
  EXPECT_EQ(cured.status, 0) << cured.err;
  expect_whole_site(server, 2000);
  if (warc) expect_every_fetch_archived();
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutWarc, FullDisk, ::testing::Bool());

}  // namespace
}  // namespace bloomfront::testing
