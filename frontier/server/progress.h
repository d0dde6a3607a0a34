#pragma once

#include <cstdint>
#include <string>

#include "frontier/core/now.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// What a crawl says on standard error while it runs: a live line on a terminal, and elsewhere a
// plain one now and then.
class Progress {
 public:
  explicit Progress(Instant now);
  ~Progress() { clear(); }

  [[nodiscard]] Instant next_due() const { return next_due_; }
  // Whether nothing has finished since the last line, so that the next should say why.
  [[nodiscard]] bool stalled(std::uint64_t finished) const { return finished == last_finished_; }
  // `waiting` says why nothing moves, if that is known.
  void show(const wire::Status& status, std::string_view waiting, Instant now);
  void show_rebuild(std::uint64_t done, std::uint64_t total, Instant now);
  // A line that stays.
  void say(std::string_view message);
  void clear();

 private:
  void print(const std::string& line, Instant now);

  bool terminal_;
  bool line_shown_ = false;
  Instant next_due_;
  Instant last_time_;
  std::uint64_t last_finished_ = UINT64_MAX;
  double rate_ = 0;
  std::string last_line_;
};

}  // namespace bloomfront
