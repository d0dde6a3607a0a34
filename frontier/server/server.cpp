#include "frontier/server/server.h"

#include <fmt/core.h>
#include <malloc.h>

#include <array>

#include "frontier/protocol/open_files.h"
#include "frontier/server/clock.h"
#include "frontier/server/cluster_settings.h"
#include "frontier/server/dropped_settings.h"
#include "frontier/server/local_workers.h"
#include "frontier/server/mailbox.h"
#include "frontier/server/progress.h"
#include "frontier/server/run_setup.h"
#include "frontier/server/shard_link.h"
#include "frontier/server/signals.h"
#include "frontier/server/web/web_server.h"
#include "frontier/store/snapshots.h"
#include "frontier/store/syncer.h"

namespace bloomfront {
namespace {

// One batch takes in messages for this long, so that workers have answers to act on meanwhile.
constexpr std::chrono::microseconds kMessageTimePerBatch{300};
constexpr Millis kSnapshotPause{2};
constexpr rlim_t kUsualOpenFiles = 1024;

struct InterruptedWhileOpening {};

// The event loop: it joins the core to the store, the sockets and the clock.
class Server {
 public:
  Server(const Settings& settings, const ServerOptions& options, RunOptions run, SeedReader& seeds);
  ~Server() { mailbox_.close(); }

  Summary run();

 private:
  std::optional<Endpoint> listen();
  RunOptions complete(RunOptions run);
  void announce();
  void take_messages();
  void take_signals();
  void feed_seeds();
  void act_on(Effects& effects);
  void report_progress(Instant now);
  [[nodiscard]] bool has_session(const std::string& name) const;

  const Settings& settings_;
  const ServerOptions& options_;
  SeedReader& seeds_;
  const std::optional<ServerKeys> keys_;
  Signals signals_;
  Progress progress_{read_clocks().steady};
  Mailbox mailbox_;
  Directory directory_;
  LocalWorkers workers_;  // Early, since loading libcurl takes longer than all that follows.
  Listener listener_;
  const std::optional<Endpoint> public_endpoint_;
  Store store_;
  Frontier frontier_;
  Snapshots snapshots_{frontier_.gate(), store_};
  Syncer syncer_;
  std::optional<ShardLink> link_;
  std::optional<WebServer> web_;
  std::string dropped_settings_;
  bool seeding_ = true;
  int interrupts_ = 0;
};

Server::Server(const Settings& settings, const ServerOptions& options, RunOptions run,
               SeedReader& seeds)
    : settings_(settings),
      options_(options),
      seeds_(seeds),
      keys_(load_server_keys(settings.server)),
      directory_(options.directory, Directory::Access::kOwn),
      workers_(options.local_workers, options.directory),
      public_endpoint_(listen()),
      store_(directory_),
      frontier_(settings, complete(std::move(run)), store_, store_.journal(), read_clocks()),
      syncer_(store_, [this] { mailbox_.post(); }) {
  const CrawlState& crawl = frontier_.state();
  if (!crawl.options.accept_credentials &&
      (crawl.secrets.holds_credentials() || settings.fetch.proxy.find('@') != std::string::npos ||
       any_credentials(seeds.front()))) {
    throw std::invalid_argument(
        "this crawl holds credentials, which any user of this machine could get from a TCP port "
        "without keys; make them with `bloomfront keygen`, and set server.key and server.allow");
  }
  dropped_settings_ = check_dropped_settings(options.given, settings, store_);
  if (!settings.server.http.empty()) {
    web_.emplace(settings.server, [this] {
      return mailbox_.call([this] { return frontier_.status(true); }, Millis(2000));
    });
  }
  if (crawl.cluster) {
    // The directory's id must outlast any crash once the cluster knows it.
    store_.commit();
    store_.sync();
    link_.emplace(
        frontier_, mailbox_, [this](const std::string& message) { progress_.say(message); },
        [this](const std::string& peer, const wire::Reply& reply) {
          listener_.send(peer, reply.SerializeAsString());
        });
  }
}

std::optional<Endpoint> Server::listen() {
  const Endpoint own = directory_endpoint(options_.directory);
  std::optional<Endpoint> bound;
  if (options_.listen && options_.listen != own) bound = listener_.bind(*options_.listen, keys_);
  listener_.bind(own);
  return bound;
}

RunOptions Server::complete(RunOptions run) {
  run.keep_running = options_.keep_running;
  run.from_now = options_.from_now;
  run.retry_failed = options_.retry_failed;
  run.accept_credentials = keys_ || !public_endpoint_ || !public_endpoint_->is_tcp();
  run.forward_credentials = uses_tls(settings_.cluster);
  run.snapshot = store_.snapshot_path();
  run.rebuild_progress = [this](std::uint64_t done, std::uint64_t total) {
    if (signals_.interrupts() > 0) throw InterruptedWhileOpening();
    progress_.show_rebuild(done, total, read_clocks().steady);
  };
  return run;
}

void Server::announce() {
  const CrawlState& crawl = frontier_.state();
  if (!crawl.gate.opening().message.empty()) progress_.say(crawl.gate.opening().message);
  if (const std::uint64_t queued = crawl.queues.untaken() + crawl.queues.taken(); queued > 0) {
    progress_.say(fmt::format("Resuming {}: {} fetched, {} queued.", options_.directory.string(),
                              format_count(crawl.tally.fetched), format_count(queued)));
  }
  if (!dropped_settings_.empty()) progress_.say(dropped_settings_);
  if (public_endpoint_ || options_.local_workers == 0) {
    progress_.say("Listening on " +
                  public_endpoint_.value_or(directory_endpoint(options_.directory)).text());
  }
  if (web_) progress_.say("Status page: " + web_->url());
}

Summary Server::run() {
  announce();
  const std::array descriptors{signals_.descriptor(), mailbox_.descriptor()};
  Instant wake_at{};
  while (!frontier_.ended()) {
    const Instant before = read_clocks().steady;
    const Instant until = std::clamp(wake_at, before, std::max(progress_.next_due(), before));
    const std::uint64_t ready =
        listener_.wait(std::chrono::ceil<Millis>(until - before), descriptors);
    // Messages come first: the last reports of a worker that has died still count.
    take_messages();
    if ((ready & 1U) != 0 || wake_at == Instant()) take_signals();
    if ((ready & 2U) != 0) mailbox_.run_all();
    feed_seeds();

    frontier_.synced(store_.synced_batch());
    const Now now = read_clocks();
    Effects& effects = frontier_.settle(now);
    store_.commit();
    act_on(effects);

    wake_at = seeding_ ? now.steady : effects.wake_at.value_or(Instant::max());
    if (snapshots_.advance()) wake_at = std::min(wake_at, now.steady + kSnapshotPause);
    report_progress(now.steady);
  }

  mailbox_.close();
  store_.sync();
  if (interrupts_ < 2 && frontier_.worker_error().empty()) snapshots_.finish();
  workers_.wait_for_exit(
      [this](const std::string& name) { return interrupts_ < 2 && has_session(name); });
  progress_.clear();
  return summarise(frontier_, options_.directory);
}

void Server::take_messages() {
  const Instant until = read_clocks().steady + kMessageTimePerBatch;
  while (const std::optional<Listener::Message> message = listener_.receive()) {
    // Read for each, since a host's delay must not start before its fetch has ended.
    frontier_.receive(message->peer, message->bytes, read_clocks());
    if (read_clocks().steady >= until) break;
  }
  for (const std::string& address : listener_.take_refusals()) {
    progress_.say("Refused a client at " + printable(address) +
                  ": its key is not in server.allow.");
  }
}

bool Server::has_session(const std::string& name) const {
  const auto& sessions = frontier_.state().workers.sessions();
  return std::any_of(sessions.begin(), sessions.end(),
                     [&](const auto& session) { return session->name == name; });
}

void Server::take_signals() {
  if (const int interrupts = signals_.interrupts(); interrupts > interrupts_) {
    interrupts_ = interrupts;
    frontier_.stop(end_reason::kInterrupted, interrupts > 1);
    if (interrupts == 1 && frontier_.state().workers.in_flight() > 0) {
      progress_.say("Finishing what is in flight. Interrupt again to stop at once.");
    }
  }
  const auto died = [this](const std::string& name, bool crashed) {
    const bool greeted = has_session(name);
    progress_.clear();
    frontier_.worker_died(name, crashed, read_clocks());
    return greeted || !crashed;
  };
  workers_.reap(died, !frontier_.stopping());
}

void Server::feed_seeds() {
  if (frontier_.stopping()) seeding_ = false;
  // What has expired must leave the filter first, or an expired seed would count as seen.
  if (!seeding_ || frontier_.busy()) return;
  frontier_.add_seeds(seeds_.front(), options_.priority, read_clocks());
  seeds_.pop();
  seeding_ = !seeds_.front().empty();
  if (seeding_) return;
  frontier_.end_seeds();
  if (seeds_.invalid() > 1)
    progress_.say(format_count(seeds_.invalid()) + " lines of seeds were passed over.");
}

void Server::act_on(Effects& effects) {
  // A reply that cannot be sent is as one lost on the way: its client asks again.
  for (const Outgoing& reply : effects.replies) listener_.send(reply.peer, reply.bytes);
  if (link_) {
    link_->send(effects.shard_messages);
    link_->ask(effects.questions);
  }
  syncer_.committed(effects.wants_sync);
}

void Server::report_progress(Instant now) {
  if (now < progress_.next_due()) return;
  const wire::Status status = frontier_.status(false);
  const bool stalled = progress_.stalled(status.fetched() + status.failed() + status.skipped());
  progress_.show(status, stalled ? why_waiting(frontier_, status) : "", now);
}

}  // namespace

Summary run_frontier(const Settings& settings, const ServerOptions& options, SeedReader& seeds) {
  check_cluster_settings(settings.cluster);
  allow_most_open_files(kUsualOpenFiles);  // Each client takes one, and the store must not run out.
  // Left alone, malloc raises the first bound and keeps outgrown tables, while it gives the buffers
  // of each message back to the system.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  try {
    return Server(settings, options, load_run_options(settings), seeds).run();
  } catch (const InterruptedWhileOpening&) {
    Summary summary{
        .notes = {"Interrupted while the filter was rebuilt. Run the same command to resume."}};
    summary.status.set_end_reason(std::string(end_reason::kInterrupted));
    return summary;
  } catch (const std::system_error& error) {
    const int code = error.code().value();
    if (code != ENOSPC && code != EDQUOT && code != EFBIG) throw;
    throw std::runtime_error(std::string(error.what()) +
                             "; nothing is lost: make room, then run the same command to resume");
  }
}

}  // namespace bloomfront
