#include <csignal>
#include <memory>

#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr int kClusterHosts = 12;
constexpr int kClusterPages = 600;
constexpr auto kClusterDelay = 30ms;

class NatsServer {
 public:
  explicit NatsServer(Words flags = {}) : flags_(std::move(flags)) { start(); }

  void start() {
    process_ = std::make_unique<Process>(Words{"/usr/sbin/nats-server", "-js", "-a", "127.0.0.1",
                                               "-p", std::to_string(port_), "-sd", data_.path()} +
                                         flags_);
    ASSERT_TRUE(
        eventually([&] { return process_->err().find("Server is ready") != std::string::npos; }));
  }
  void kill() { process_.reset(); }
  void restart_with(Words flags) {
    kill();
    flags_ = std::move(flags);
    start();
  }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] std::string log() const { return process_->err(); }

 private:
  TempDir data_;
  int port_ = free_port();
  Words flags_;
  std::unique_ptr<Process> process_;
};

// A site whose every page links to pages on other hosts.
class Shards : public ::testing::Test {
 protected:
  [[nodiscard]] std::string page_url(int page) const {
    return site.url("/" + std::to_string(page), page % kClusterHosts);
  }

  [[nodiscard]] Words crawl_of(const std::string& name) const {
    Words words{
        bloomfront_program(), "crawl", "--json",        "--dir", scratch / name, "--workers", "1",
        "--politeness.delay", "30ms",  "--output.warc", "false"};
    for (int host = 0; host < kClusterHosts; ++host) words.push_back(page_url(host));
    return words;
  }
  [[nodiscard]] Words shard_command(int shard, const std::string& name, int count = 3) const {
    return crawl_of(name) + Words{"--cluster.nats",   nats,
                                  "--cluster.shards", std::to_string(count),
                                  "--cluster.shard",  std::to_string(shard)} +
           more;
  }
  void start(int shard) {
    shards.at(shard) = std::make_unique<Process>(shard_command(shard, std::to_string(shard)));
  }
  void start_all() {
    for (int shard = 0; shard < 3; ++shard) start(shard);
  }
  void wait_for_requests(std::size_t count) const {
    ASSERT_TRUE(eventually([&] { return site.request_count() >= count; }));
  }
  [[nodiscard]] Finished ask(const std::string& verb, int shard, const Words& words = {}) const {
    return run(Words{bloomfront_program(), verb, "--dir", scratch / std::to_string(shard)} + words);
  }

  // Every shard exits 0 by itself, with a part of the site, and each page is in one record.
  std::multiset<std::string> expect_whole_site() {
    std::multiset<std::string> urls;
    for (int shard = 0; shard < 3; ++shard) {
      const Finished finished = shards.at(shard)->wait();
      EXPECT_EQ(finished.status, 0) << finished.err;
      EXPECT_GT(json_count(finished.out, "fetched"), 0U);
      for (const CrawlRecord& record : read_crawl_log(scratch / std::to_string(shard)))
        urls.insert(record.url);
    }
    EXPECT_EQ(urls.size(), kClusterPages);
    for (int page = 0; page < kClusterPages; ++page)
      EXPECT_EQ(urls.count(page_url(page)), 1U) << page;
    return urls;
  }

  TempDir scratch;
  MockServer site{[this](const HttpRequest& request) {
    if (request.target == "/robots.txt") return not_found();
    const int page = std::stoi(request.target.substr(1));
    return page_linking({page_url((2 * page + 1) % kClusterPages),
                         page_url((2 * page + 2) % kClusterPages), page_url(page / 3)});
  }};
  std::string nats;
  Words more;
  std::array<std::unique_ptr<Process>, 3> shards;
};

TEST_F(Shards, FetchWhatOneFrontierDoesEachPageOnceAndPolitely) {
  const NatsServer server;
  nats = "nats://" + server.address();
  start_all();
  const std::multiset<std::string> sharded = expect_whole_site();
  EXPECT_EQ(site.request_count(), kClusterPages + kClusterHosts);
  expect_delay_kept(site.requests(), kClusterDelay);

  ASSERT_EQ(run(crawl_of("alone")).status, 0);
  std::multiset<std::string> alone;
  for (const CrawlRecord& record : read_crawl_log(scratch / "alone")) alone.insert(record.url);
  EXPECT_EQ(sharded, alone);

  // The verdict of the first run must not end a shard that the second still needs.
  start(1);
  EXPECT_FALSE(eventually([&] { return !shards[1]->running(); }, 2s));
  start(0);
  start(2);
  expect_whole_site();
}

TEST_F(Shards, LoseNothingWhenAShardOrNatsIsKilled) {
  NatsServer server;
  nats = "nats://" + server.address();
  start_all();
  wait_for_requests(100);
  shards[1].reset();
  wait_for_requests(site.request_count() + 5);  // The others go on.
  start(1);
  wait_for_requests(250);
  server.kill();
  shards[0].reset();
  start(0);
  ASSERT_TRUE(eventually(
      [&] { return shards[0]->err().find("NATS is not available") != std::string::npos; }));
  server.start();
  expect_whole_site();
}

TEST_F(Shards, LoseNothingWhenOneOfThreeNatsNodesIsKilled) {
  const std::array<std::string, 3> routes{"nats://127.0.0.1:" + std::to_string(free_port()),
                                          "nats://127.0.0.1:" + std::to_string(free_port()),
                                          "nats://127.0.0.1:" + std::to_string(free_port())};
  std::vector<std::unique_ptr<NatsServer>> nodes;
  for (const std::string& route : routes) {
    nodes.push_back(std::make_unique<NatsServer>(
        Words{"-n", "node" + std::to_string(nodes.size()), "--cluster_name", "three", "--cluster",
              route, "--routes", routes[0] + ',' + routes[1] + ',' + routes[2]}));
    nats += (nats.empty() ? "nats://" : ",nats://") + nodes.back()->address();
  }
  more = {"--cluster.replicas", "3"};
  start_all();
  wait_for_requests(200);
  const auto leader = std::find_if(nodes.begin(), nodes.end(), [](const auto& node) {
    return node->log().find("new stream leader for '$G > bloomfront_crawl'") != std::string::npos;
  });
  ASSERT_NE(leader, nodes.end());
  (*leader)->kill();
  expect_whole_site();
}

TEST_F(Shards, AnswerForEachOtherAndRefuseAnImpostor) {
  const NatsServer server;
  nats = "nats://" + server.address();
  more = {"--keep-running"};
  start_all();
  wait_for_requests(kClusterPages + kClusterHosts);
  ASSERT_TRUE(eventually(
      [&] { return json_count(ask("status", 2, {"--json"}).out, "fetched") == kClusterPages; }));

  // New hosts become part of the scope on every shard, whichever is told.
  Words added;
  for (int host = 20; host < 26; ++host) added.push_back(site.url("/0", host));
  EXPECT_THAT(ask("check", 0, added).out, ::testing::Not(HasSubstr("probably seen")));
  EXPECT_THAT(ask("add", 1, added).out, HasSubstr("stored for other shards"));
  wait_for_requests(kClusterPages + kClusterHosts + 2 * added.size());
  const std::string verdicts = ask("check", 0, added).out;
  EXPECT_THAT(verdicts, HasSubstr("probably seen"));
  EXPECT_THAT(verdicts, ::testing::Not(::testing::ContainsRegex("definitely|stopped")));

  const std::size_t requests = site.request_count();
  expect_one_line(run(shard_command(1, "impostor")), 2,
                  "is claimed by a frontier with another directory");
  expect_one_line(run(shard_command(3, "fourth", 4)), 2, "runs with cluster.shards 3");
  expect_one_line(run(shard_command(1, "sorting") + Words{"--url.sort-query", "true"}), 2,
                  "url.sort-query true");
  EXPECT_EQ(site.request_count(), requests);

  shards[1].reset();
  EXPECT_THAT(ask("status", 0).out, HasSubstr("the sums leave out 1"));
  EXPECT_THAT(ask("status", 1).out, HasSubstr("the sums leave out 0, 2"));
}

TEST_F(Shards, KeepSecretsOffAPlainConnectionAndStopWhenTurnedAway) {
  NatsServer server({"--auth", "first"});
  for (const std::string& scheme : Words{"TLS://", "nats://" + server.address() + ",tls://"}) {
    nats = scheme + "first@" + server.address();
    const Finished refused = run(shard_command(0, "insecure"));
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("Secure Connection"));
  }

  nats = "nats://first@" + server.address();
  more = {"--keep-running"};
  start(0);
  wait_for_requests(1);
  Words secret;
  for (int host = 20; host < 30; ++host) secret.push_back(site.url("/0", host).insert(7, "me:pw@"));
  const std::string added = ask("add", 0, secret).out;
  EXPECT_THAT(added, HasSubstr("with credentials that would travel unencrypted"));
  EXPECT_THAT(added, ::testing::Not(HasSubstr("stored for other shards")));

  server.restart_with({"--auth", "second"});
  const Finished finished = shards[0]->wait();
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("turned this shard away"));
}

TEST_F(Shards, UseTlsAndCredentialsAndSayWhenTheyAreWrong) {
  const std::string key = scratch / "nats.key";
  const std::string certificate = scratch / "nats.pem";
  ASSERT_EQ(run({"/usr/bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout",
                 key, "-out", certificate, "-subj", "/CN=localhost", "-addext",
                 "subjectAltName=DNS:localhost"})
                .status,
            0);
  const NatsServer server({"--tls", "--tlscert", certificate, "--tlskey", key, "--user", "crawler",
                           "--pass", "s3cret"});
  const std::string place = "@localhost" + server.address().substr(9);

  nats = "tls://crawler:s3cret" + place;
  expect_one_line(run(shard_command(0, "untrusting")), 2, "cluster.ca-file");
  more = {"--cluster.ca-file", certificate};
  nats = "tls://crawler:hunter2" + place;
  const Finished refused = run(shard_command(0, "mistaken"));
  expect_one_line(refused, 2, "Authorization Violation");
  EXPECT_THAT(refused.err, ::testing::Not(HasSubstr("hunter2")));
  nats = "tls://crawler:s3cret" + place;
  start_all();
  expect_whole_site();
}

}  // namespace
}  // namespace bloomfront::testing
