#include "worker/worker.h"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "filter/bloom/units.h"
#include "frontier/protocol/open_files.h"
#include "worker/fetch/fetcher.h"
#include "worker/reporter.h"
#include "worker/session.h"
#include "worker/warc/archive.h"

namespace bloomfront {
namespace {

constexpr std::size_t kBodyBudget = std::size_t{128} << 20;
constexpr int kInterruptedStatus = 130;

// The descriptors that the loop watches, as bits of CurlLoop::turn().
enum Wake : unsigned { kReplies = 1, kLink = 2, kSignal = 4, kArchive = 8 };

// Call it before any thread starts, so that all inherit the mask.
Descriptor take_over_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  Descriptor descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor) throw std::system_error(errno, std::generic_category(), "cannot watch signals");
  return descriptor;
}

// Raises the limit on open files as far as it goes, and shares it out.
Fetcher::Limits fetch_limits(std::size_t connections) {
  constexpr rlim_t kOtherFiles = 32;
  constexpr std::size_t kSocketsPerFetch = 3;  // A name lookup's pair, or two attempts to connect.
  constexpr std::size_t kUsualFilesPerFetch = 8;  // With idle connections.
  const rlim_t files = allow_most_open_files(kUsualFilesPerFetch * connections);
  const std::size_t sockets = std::max(files, 2 * kOtherFiles) - kOtherFiles;
  const std::size_t transfers = std::min(connections, sockets / (kSocketsPerFetch + 1));
  return {transfers, sockets - kSocketsPerFetch * transfers, kBodyBudget};
}

// Freed bodies stay with malloc for the next page, which saves a page fault every 4 KB.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
}

class Worker {
 public:
  Worker(const WorkerOptions& options, const Fetcher::Limits& limits)
      : options_(options),
        connection_(options.frontier, options.keys),
        session_(connection_, options.name, limits.transfers, events()),
        archive_(options.directory / "warc"),
        loop_(std::array{connection_.descriptors()[0], connection_.descriptors()[1], signals_.get(),
                         archive_.descriptor()}),
        fetcher_(loop_, limits) {}

  int run() {
    session_.advance(true);
    while (!session_.over()) {
      const bool more = report_finished_fetches();
      const auto sleep = std::chrono::ceil<std::chrono::milliseconds>(session_.wake_at() -
                                                                      WorkerSession::Clock::now());
      const unsigned woken = loop_.turn(more ? std::chrono::milliseconds(0) : sleep);
      if ((woken & kSignal) != 0) take_signal();
      if ((woken & kArchive) != 0) report_archived_pages();
      report_finished_fetches();
      session_.advance((woken & kLink) != 0);
    }
    if (!fatal_error_.empty()) throw std::runtime_error(fatal_error_);
    notice(fmt::format("{} after {} fetches", signal_ == 0 ? "the crawl has ended" : "stopped",
                       format_count(fetches_)));
    return signal_ == SIGINT ? kInterruptedStatus : 0;
  }

 private:
  WorkerSession::Events events() {
    return {.welcomed =
                [this](const wire::FetchSettings& settings) {
                  fetcher_.reset(settings);
                  archive_.configure(settings);
                },
            .leased = [this](wire::Lease lease) { fetcher_.start(std::move(lease)); },
            .abandoned = [this] { fetcher_.reset(fetcher_.settings()); },
            .noticed = [this](const std::string& text) { notice(text); }};
  }

  void notice(const std::string& text) const {
    if (!options_.quiet) std::fprintf(stderr, "bloomfront-worker: %s\n", text.c_str());
  }

  // True if it made any report. It stops after a while, so that heartbeats go out on time.
  bool report_finished_fetches() {
    const auto stop_at = WorkerSession::Clock::now() + std::chrono::milliseconds(50);
    bool any = false;
    Archive::Pages to_archive;
    while (!session_.congested() && WorkerSession::Clock::now() < stop_at) {
      std::unique_ptr<Page> page = fetcher_.next_finished();
      if (!page) break;
      any = true;
      ++fetches_;
      reporter_.complete(*page, fetcher_.settings());
      if (fetcher_.settings().write_warc() && page->report.outcome() == wire::Report::ANSWERED) {
        session_.give_notice(page->report);
        to_archive.push_back(std::move(page));
      } else {
        report(std::move(page));
      }
    }
    archive_.write(std::move(to_archive));
    return any;
  }

  void report_archived_pages() {
    for (auto& page : archive_.take_written()) report(std::move(page));
    if (const std::string failure = archive_.failure(); !failure.empty()) {
      fatal_error_ = fmt::format("cannot keep pages: {}", failure);
      session_.leave(fatal_error_);
    }
  }

  void report(std::unique_ptr<Page> page) {
    session_.report(std::move(page->report));
    fetcher_.release(std::move(page));
  }

  void take_signal() {
    signalfd_siginfo info{};
    if (::read(signals_.get(), &info, sizeof info) != sizeof info) return;
    if (std::exchange(signal_, static_cast<int>(info.ssi_signo)) != 0) return session_.leave();
    notice("finishing the fetches in flight; a second signal stops at once");
    session_.drain();
  }

  const WorkerOptions& options_;
  Descriptor signals_ = take_over_signals();
  Connection connection_;
  WorkerSession session_;  // Before libcurl starts, so that the Hello travels meanwhile.
  Archive archive_;
  CurlLoop loop_;
  Fetcher fetcher_;
  Reporter reporter_;
  std::uint64_t fetches_ = 0;
  int signal_ = 0;
  std::string fatal_error_;
};

}  // namespace

int run_worker(const WorkerOptions& options) {
  keep_freed_memory();
  mend_warc_files(options.directory / "warc");
  const int status = Worker(options, fetch_limits(options.connections)).run();
  mend_warc_files(options.directory / "warc");  // For workers that died meanwhile.
  return status;
}

}  // namespace bloomfront
