#include "tests/frontier/store/simulation.h"

#include <algorithm>
#include <deque>
#include <set>

#include "frontier/core/lines.h"
#include "tests/frontier/store/simulated_worker.h"

namespace bloomfront::testing {
namespace {

constexpr Millis kTick{100};
constexpr Millis kSimulatedDelay{300};
constexpr int kSimulatedHosts = 6;
constexpr int kSimulatedPages = 30;

void require(bool promise, const std::string& broken) {
  if (!promise) throw std::logic_error(broken);
}

std::string page_url(std::uint64_t page) {
  return "http://h" + std::to_string(page % kSimulatedHosts) + ".test/" + std::to_string(page);
}

class Simulation {
 public:
  explicit Simulation(const SimulationOptions& options) : options_(options), random_(options.seed) {
    make_site();
    for (ShardId id = 0; id < options.shards; ++id) make_shard(id);
  }

  void run() {
    const Instant calm = now_.steady + Millis(5000 + random_() % 15'000);
    for (int tick = 0;
         std::any_of(shards_.begin(), shards_.end(), [](auto& s) { return !s.ended; }); ++tick) {
      require(tick < 6000, "the crawl does not end");
      now_ = {now_.steady + kTick, now_.wall + kTick};
      stormy_ = now_.steady < calm;
      while (!network_.empty() && network_.begin()->first <= now_.steady) {
        network_.extract(network_.begin()).mapped()();
      }
      for (Shard& shard : shards_) advance(shard);
    }
    require_whole_site("the crawl lost or repeated a page");
  }

 private:
  struct Shard {
    Rig rig;
    std::deque<SimulatedWorker> workers;
    Instant up_at{};
    bool ended = false;
    std::set<std::string> acknowledged;  // Since the last power cut.
  };
  struct Host {
    std::set<std::uint64_t> fetching;  // Leases of its owner's present run.
    Instant last_end{};
  };

  bool chance(int per_thousand) { return static_cast<int>(random_() % 1000) < per_thousand; }

  // Each page is linked from an earlier one, so all can be reached from the seeds.
  void make_site() {
    for (int page = 0; page < kSimulatedPages; ++page) {
      wire::Report& report = site_[page_url(page)];
      report.set_status(200);
      for (int i = 0; i < 3; ++i)
        *report.mutable_links() += page_url(random_() % kSimulatedPages) + '\n';
      if (page < kSimulatedHosts) continue;
      std::string link = page_url(page);
      if (chance(150)) {
        wire::Report& moved = site_[link += "-old"];
        moved.set_status(301);
        moved.set_location(page_url(page));
      }
      *site_[page_url(random_() % page)].mutable_links() += link + '\n';
    }
  }

  void make_shard(ShardId id) {
    Shard& shard = shards_.emplace_back();
    Settings& settings = shard.rig.settings;
    settings.politeness.delay = kSimulatedDelay;
    settings.fetch.retries = 100;
    settings.filter.capacity = 1 + random_() % 20;
    if (chance(300)) settings.expiry.rules = {{24h, "[05]$"}};
    if (options_.shards > 1) settings.cluster = {.shards = options_.shards, .shard = id};
    // Tiny, so that checkpoints and the reading of blocks happen all the time.
    shard.rig.options.queue_limits = {50 + random_() % 1000, 0, 1 << 20, 50 + random_() % 2000,
                                      random_() % 100};
    for (std::size_t i = 0; i < 2; ++i) {
      const auto send = [this, &shard, i](const wire::Request& request) {
        transmit([this, &shard, i, request] {
          if (shard.rig.up()) shard.rig.frontier().receive(std::to_string(i), request, now_);
        });
      };
      const auto acknowledged = [&shard](const wire::Lease& lease, const wire::Report& report) {
        if (lease.kind() != wire::Lease::ROBOTS && report.status() != 0)
          shard.acknowledged.insert(lease.url());
      };
      shard.workers.emplace_back(SimulatedWorker::World{
          send, [this, &shard](const wire::Lease& lease) { return begin_fetch(shard, lease); },
          [this](const wire::Lease& lease) { return end_fetch(lease); }, acknowledged});
    }
  }

  void transmit(const std::function<void()>& deliver) {
    if (stormy_ && chance(100)) return;
    for (int copies = stormy_ && chance(100) ? 2 : 1; copies > 0; --copies) {
      network_.emplace(now_.steady + Millis(stormy_ && chance(150) ? random_() % 1500 : 0),
                       deliver);
    }
  }

  static std::string host_name(const wire::Lease& lease) { return lease.url().substr(7, 7); }

  // A lease from before a restart is beyond the new run's knowledge, and is not checked.
  static bool of_present_run(Shard& shard, const wire::Lease& lease) {
    return shard.rig.up() &&
           shard.rig.frontier().state().workers.sessions().end() !=
               std::find_if(shard.rig.frontier().state().workers.sessions().begin(),
                            shard.rig.frontier().state().workers.sessions().end(),
                            [&](const auto& session) {
                              return session->leases.find(lease.id()) != nullptr;
                            });
  }

  Millis begin_fetch(Shard& shard, const wire::Lease& lease) {
    if (of_present_run(shard, lease)) {
      Host& host = hosts_[host_name(lease)];
      require(host.fetching.empty(), "two fetches at once from " + host_name(lease));
      require(now_.steady - host.last_end >= kSimulatedDelay, "too soon for " + lease.url());
      require(!shard.acknowledged.contains(lease.url()), "fetched again: " + lease.url());
      host.fetching.insert(lease.id());
    }
    return Millis(random_() % 600);
  }

  wire::Report end_fetch(const wire::Lease& lease) {
    Host& host = hosts_[host_name(lease)];
    if (host.fetching.erase(lease.id()) > 0) host.last_end = now_.steady;
    wire::Report report;
    if (stormy_ && chance(100)) {
      report.set_outcome(chance(500) ? wire::Report::BROKEN : wire::Report::UNREACHABLE);
    } else if (lease.kind() == wire::Lease::ROBOTS) {
      report.set_status(200);
      report.set_robots_body("User-agent: *\nDisallow: /none\n");
    } else {
      report = site_.at(lease.url());
    }
    return report;
  }

  void restart(Shard& shard) {
    shard.rig.open(now_);
    Frontier& frontier = shard.rig.frontier();
    if (options_.shards > 1) frontier.joined_cluster();
    require(records_of(shard).size() == frontier.status(false).fetched(),
            "crawl.jsonl disagrees with the store");
    // Only shard 0 is given the seeds, so the others must learn the scope from it.
    for (int seed = 0; seed < kSimulatedHosts && &shard == &shards_.front(); ++seed) {
      frontier.add_seeds(page_url(seed), 0, now_);
    }
    frontier.end_seeds();
  }

  void crash(Shard& shard) {
    for (auto& [name, host] : hosts_) {
      const auto& cluster = shard.rig.frontier().state().cluster;
      if (!cluster || cluster->owner(name) == cluster->self()) host.fetching.clear();
    }
    if (options_.tear_writes) shard.rig.store().commit();
    if (chance(500)) {
      shard.rig.kill();
    } else {
      shard.rig.cut_power(random_);
      // Acknowledgements of the lost writes may still be on their way.
      shard.acknowledged.clear();
      network_.emplace(now_.steady + 1500ms, [&shard] { shard.acknowledged.clear(); });
      shard.up_at = now_.steady + 1600ms;
    }
    shard.up_at = std::max(shard.up_at, now_.steady + Millis(random_() % 2000));
  }

  void advance(Shard& shard) {
    if (shard.ended) return;
    for (SimulatedWorker& worker : shard.workers) {
      if (stormy_ && chance(5)) worker.give_up(now_.steady);
      worker.advance(now_.steady);
    }
    if (!shard.rig.up() && now_.steady >= shard.up_at) restart(shard);
    if (!shard.rig.up()) return;
    if (stormy_ && chance(15)) return crash(shard);  // With this tick's messages in its open batch.

    Frontier& frontier = shard.rig.frontier();
    if (verdict_ && chance(100)) frontier.receive(*verdict_, now_);
    const Effects& effects = shard.rig.step(now_);
    if (!stormy_ || chance(200)) shard.rig.sync();
    if (options_.pretend_synced) frontier.synced(shard.rig.store().committed_batch());
    require_seen_is_queued_or_finished(frontier);
    if (stormy_ && chance(5)) return crash(shard);  // After the write, before the answers.
    send(shard, effects);
    if (!frontier.ended()) return;
    shard.rig.sync();
    shard.ended = true;
    require_whole_site("the crawl ended early");
    shard.rig.kill();
  }

  void send(Shard& shard, const Effects& effects) {
    for (const Outgoing& outgoing : effects.replies) {
      wire::Reply reply;
      reply.ParseFromString(outgoing.bytes);
      transmit([this, &worker = shard.workers[std::stoul(outgoing.peer)], reply] {
        worker.receive(reply, now_.steady);
      });
    }
    for (const ShardMessage& message : effects.shard_messages) {
      transmit([this, message] {
        if (message.kind == ShardMessage::Kind::kVerdict) {
          verdict_ = message;
        } else if (Rig& rig = shards_[message.to].rig; rig.up()) {
          rig.frontier().receive(message, now_);
        }
      });
    }
  }

  static void require_seen_is_queued_or_finished(const Frontier& frontier) {
    const CrawlState& crawl = frontier.state();
    const std::uint64_t seen = crawl.gate.stats().chain.keys + crawl.schedule.size();
    require(seen == crawl.tally.fetched + crawl.queues.untaken() + crawl.queues.taken(),
            "a URL is seen, but neither queued nor finished");
  }

  static std::vector<std::string> records_of(const Shard& shard) {
    std::vector<std::string> urls;
    if (!std::filesystem::exists(shard.rig.path() / "crawl.jsonl")) return urls;
    for_each_line(read_file(shard.rig.path() / "crawl.jsonl"), [&](std::string_view line) {
      require(line.ends_with('}'), "a torn line in crawl.jsonl");
      urls.emplace_back(line.substr(8, line.find('"', 8) - 8));
    });
    return urls;
  }

  // A shard that is down may have lost the end of its crawl.jsonl, so it is opened first.
  void require_whole_site(const std::string& broken) {
    std::multiset<std::string> recorded;
    for (Shard& shard : shards_) {
      if (!shard.rig.up() && !shard.ended) restart(shard);
      for (const std::string& url : records_of(shard)) recorded.insert(url);
    }
    require(recorded.size() == site_.size(), broken);
    for (const auto& [url, report] : site_) require(recorded.count(url) == 1, broken);
  }

  SimulationOptions options_;
  std::mt19937_64 random_;
  Now now_ = kRigStart;
  bool stormy_ = true;
  std::map<std::string, wire::Report> site_;
  std::map<std::string, Host> hosts_;
  std::deque<Shard> shards_;
  std::multimap<Instant, std::function<void()>> network_;
  std::optional<ShardMessage> verdict_;
};

}  // namespace

std::string simulate(const SimulationOptions& options) {
  try {
    Simulation(options).run();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace bloomfront::testing
