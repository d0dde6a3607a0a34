// turnover_bench DIR URLS TURNOVERS: the core on the real store, with a made-up clock. All URLs
// fall due at once, again and again. Prints memory, disk, error rate and the longest batch.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "config/configuration.h"
#include "frontier/core/frontier.h"
#include "frontier/store/syncer.h"

namespace {

using namespace bloomfront;
using namespace std::chrono_literals;

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

std::uint64_t disk_bytes(const std::filesystem::path& directory) {
  std::uint64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    std::error_code gone;
    const std::uint64_t size = file.file_size(gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

class Turnovers {
 public:
  Turnovers(const std::filesystem::path& path, const Settings& settings)
      : directory_(path, Directory::Access::kOwn),
        frontier_(settings, {.keep_running = true}, store_, store_.journal(), now_) {}

  void add(std::uint64_t urls) {
    std::string lines;
    for (std::uint64_t i = 0; i < urls; ++i) {
      lines += fmt::format("https://www.site{}.example/news/section-{}/index.html\n", i % 1000, i);
      if (i % 4000 != 3999 && i + 1 != urls) continue;
      frontier_.add_seeds(std::exchange(lines, {}), 0, now_);
      step();
    }
  }

  // Returns the longest time that a worker would have waited for an answer.
  double fetch_all_and_age(std::uint64_t urls) {
    longest_ = 0;
    request_.mutable_hello();
    frontier_.receive("w", with_next_id(), now_);
    step();
    for (const std::uint64_t goal = frontier_.state().tally.fetched + urls;
         frontier_.state().tally.fetched < goal;) {
      step();
    }
    now_ = {now_.steady + 2h, now_.wall + 2h};
    return longest_;
  }

  [[nodiscard]] const Frontier& frontier() const { return frontier_; }

 private:
  const wire::Request& with_next_id() {
    request_.set_version(wire::VERSION_CURRENT);
    request_.set_id(request_.id() + 1);
    return request_;
  }

  void step() {
    const auto start = std::chrono::steady_clock::now();
    if (request_.has_exchange()) {
      frontier_.receive("w", with_next_id(), now_);
      request_.mutable_exchange()->clear_reports();
    }
    now_.wall += 1ms;
    const Effects& effects = frontier_.settle(now_);
    store_.commit();
    syncer_.committed(false);
    longest_ = std::max(
        longest_, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    for (const Outgoing& outgoing : effects.replies) {
      reply_.ParseFromString(outgoing.bytes);
      wire::Exchange& exchange = *request_.mutable_exchange();
      exchange.set_capacity(1000);
      if (reply_.has_welcome()) exchange.set_session(reply_.welcome().session());
      for (const wire::Lease& lease : reply_.work().leases()) {
        wire::Report& report = *exchange.add_reports();
        report.set_lease(lease.id());
        report.set_status(304);
      }
    }
  }

  Now now_{Instant(1h), WallTime(std::chrono::years(54))};
  Directory directory_;
  Store store_{directory_};
  Frontier frontier_;
  Syncer syncer_{store_, [] {}};
  wire::Request request_;
  wire::Reply reply_;
  double longest_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: turnover_bench DIR URLS TURNOVERS");
  const std::filesystem::path path = argv[1];
  const std::uint64_t urls = std::stoull(argv[2]);
  Settings settings = default_settings();
  settings.expiry.rules = {{1h, "/news/"}};
  settings.politeness.delay = 0s;
  settings.politeness.robots = false;
  Turnovers crawl(path, settings);
  crawl.add(urls);
  for (std::uint64_t turnover = 0; turnover <= std::stoull(argv[3]); ++turnover) {
    const double longest = crawl.fetch_all_and_age(urls);
    std::filesystem::resize_file(path / "crawl.jsonl", 0);  // It grows by design: a line a fetch.
    fmt::print(
        "{{\"turnover\":{},\"longest_batch\":{:.4f},\"memory\":{},\"disk\":{},\"error_rate\":{:g}}}"
        "\n",
        turnover, longest, resident_bytes(), disk_bytes(path / "state"),
        crawl.frontier().status(false).error_rate());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
