#include "frontier/server/crawl_access.h"

#include <fmt/core.h>

#include "config/configuration.h"
#include "frontier/core/frontier.h"
#include "frontier/core/inspect.h"
#include "frontier/server/clock.h"
#include "frontier/server/run_setup.h"
#include "frontier/store/store.h"

namespace bloomfront {
namespace {

// Long enough for a frontier that is folding a large filter or waiting for its disk.
constexpr Millis kAnswerTimeout{120'000};
constexpr Millis kRemoteTimeout{10'000};
// A frontier that has its directory's lock is about to listen.
constexpr Millis kStartPatience{2000};
constexpr int kAddsUnderWay = 4;

Settings recalled_settings(Store& store) {
  Settings settings = default_settings();
  recall_settings(store, settings);
  return settings;
}

RunOptions reading_options(const Settings& settings, const Store& store, bool with_blocklists) {
  RunOptions options = with_blocklists ? load_run_options(settings) : RunOptions();
  options.snapshot = store.snapshot_path();
  return options;
}

}  // namespace

std::filesystem::path only_crawl_here() {
  if (Directory::holds_crawl(".")) return ".";
  std::vector<std::filesystem::path> found;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    if (Directory::holds_crawl(entry.path())) found.push_back(entry.path().filename());
  }
  if (found.size() == 1) return found.front();
  throw std::invalid_argument(
      "name the crawl with --dir DIR, or its frontier with --connect ENDPOINT");
}

struct CrawlAccess::Stopped {
  Stopped(const std::filesystem::path& path, bool with_blocklists)
      : directory(path, Directory::Access::kRead),
        store(directory),
        settings(recalled_settings(store)),
        frontier(settings, reading_options(settings, store, with_blocklists), store,
                 store.journal(), read_clocks()) {}

  Directory directory;
  Store store;
  Settings settings;
  Frontier frontier;
};

CrawlAccess::CrawlAccess(CrawlAddress address) : address_(std::move(address)) {}
CrawlAccess::~CrawlAccess() = default;

Connection& CrawlAccess::connection() {
  if (connection_) return *connection_;
  if (address_.endpoint) return connection_.emplace(*address_.endpoint, address_.keys);
  if (!Directory::in_use(address_.directory)) {
    throw std::runtime_error(fmt::format(
        "no frontier is running on {0}; start one with `bloomfront crawl --dir {0} --keep-running`",
        address_.directory.string()));
  }
  return connection_.emplace(directory_endpoint(address_.directory));
}

wire::Reply CrawlAccess::call(const wire::Request& request) {
  const bool can_read = !address_.endpoint && (request.has_status() || request.has_check());
  if (!stopped_ && (!can_read || Directory::in_use(address_.directory))) {
    try {
      const bool first_remote = address_.endpoint && !connection_;
      return connection().call(request, first_remote ? kRemoteTimeout : kAnswerTimeout,
                               address_.endpoint ? Millis(0) : kStartPatience);
    } catch (const NoAnswer&) {
      // It may have been on its way out.
      if (!can_read || Directory::in_use(address_.directory)) throw;
    }
  }
  try {
    if (!stopped_) stopped_ = std::make_unique<Stopped>(address_.directory, request.has_check());
    wire::Reply reply = stopped_->frontier.answer(request, read_clocks());
    if (!reply.has_status()) return reply;
    reply.mutable_status()->set_state("stopped");
    const Settings::Cluster& cluster = stopped_->settings.cluster;
    for (std::uint32_t shard = 0; shard < cluster.shards.value_or(0); ++shard) {
      if (shard != cluster.shard) reply.mutable_status()->add_missing_shards(shard);
    }
    return reply;
  } catch (const std::runtime_error&) {
    // A frontier that has started meanwhile replaces files, which looks like damage.
    if (!Directory::in_use(address_.directory)) throw;
    stopped_.reset();
    return call(request);
  }
}

wire::Added CrawlAccess::add_all(const std::function<bool(wire::Add&)>& next) {
  wire::Added sum;
  const auto count = [&](const wire::Reply& reply) {
    if (reply.has_error()) throw std::runtime_error(printable(reply.error().message()));
    sum.set_admitted(sum.admitted() + reply.added().admitted());
    sum.set_seen(sum.seen() + reply.added().seen());
    sum.set_forwarded(sum.forwarded() + reply.added().forwarded());
    add_by_name(reply.added().refused(), *sum.mutable_refused());
  };
  wire::Request request;
  // The first goes alone, so that a frontier that is not there is named as for any command.
  bool more = next(*request.mutable_add());
  count(call(request));

  Connection& link = connection();
  const std::uint64_t times_up = link.times_up();
  Instant heard = read_clocks().steady;
  wire::Reply reply;
  for (int under_way = 0; more || under_way > 0;) {
    if (more && under_way < kAddsUnderWay) {
      more = next(*request.mutable_add());
      if (more && !link.send(request)) break;
      under_way += more ? 1 : 0;
      heard = read_clocks().steady;
    } else if (link.receive(reply)) {
      count(reply);
      --under_way;
      heard = read_clocks().steady;
    } else if (link.state() != LinkState::kUp || link.times_up() != times_up ||
               read_clocks().steady - heard > kAnswerTimeout) {
      more = true;
      break;
    } else {
      link.wait(kHeartbeat);
    }
  }
  if (more) {
    throw std::runtime_error(
        "the frontier went away before it had stored every URL; run the same "
        "command again, as those that it has are not added twice");
  }
  return sum;
}

}  // namespace bloomfront
