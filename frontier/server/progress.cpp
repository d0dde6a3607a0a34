#include "frontier/server/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <utility>

#include "filter/bloom/units.h"

namespace bloomfront {
namespace {

constexpr Millis kLiveInterval{500};
constexpr Millis kPlainInterval{10'000};
constexpr double kRateMemorySeconds = 5;

// A crawl must not fail because nobody reads its messages any more.
void write_message(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress(Instant now)
    : terminal_(::isatty(STDERR_FILENO) != 0),
      next_due_(now + (terminal_ ? kLiveInterval : kPlainInterval / 2)),
      last_time_(now) {}

void Progress::show(const wire::Status& status, std::string_view waiting, Instant now) {
  const std::uint64_t finished = status.fetched() + status.failed() + status.skipped();
  const double seconds = std::chrono::duration<double>(now - last_time_).count();
  if (last_finished_ != UINT64_MAX && seconds > 0) {
    const double latest = static_cast<double>(finished - last_finished_) / seconds;
    const bool fresh = rate_ == 0 || seconds >= kRateMemorySeconds;
    rate_ += (latest - rate_) * (fresh ? 1 : seconds / kRateMemorySeconds);
  }
  last_finished_ = finished;
  last_time_ = now;

  std::string line = fmt::format("{} fetched, {} failed, {} queued, {} in flight",
                                 format_count(status.fetched()), format_count(status.failed()),
                                 format_count(status.queued()), format_count(status.in_flight()));
  if (status.scheduled() > 0) line += ", " + format_count(status.scheduled()) + " scheduled";
  if (!waiting.empty()) {
    line.append("; ").append(waiting);
  } else if (rate_ >= 0.05) {
    line += rate_ < 10 ? fmt::format(", {:.1f} a second", rate_)
                       : ", " + format_count(std::llround(rate_)) + " a second";
  }
  print(line, now);
}

void Progress::show_rebuild(std::uint64_t done, std::uint64_t total, Instant now) {
  if (now < next_due_) return;
  print(
      fmt::format("Rebuilding the filter: {} of {} URLs", format_count(done), format_count(total)),
      now);
}

void Progress::print(const std::string& line, Instant now) {
  next_due_ = now + (terminal_ ? kLiveInterval : kPlainInterval);
  if (line == last_line_) return;
  last_line_ = line;
  if (!terminal_) return write_message(line + '\n');
  winsize size{};
  const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  write_message('\r' + line.substr(0, known ? size.ws_col - 1 : 79) + "\x1b[K");
  line_shown_ = true;
}

void Progress::say(std::string_view message) {
  clear();
  write_message(std::string(message) + '\n');
}

void Progress::clear() {
  if (!std::exchange(line_shown_, false)) return;
  write_message("\r\x1b[K");
  last_line_.clear();
}

}  // namespace bloomfront
