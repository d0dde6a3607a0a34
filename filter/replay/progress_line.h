#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace bloomfront {

// A line on standard error that says how far a long run is. Short runs show none. Thread-safe.
class ProgressLine {
 public:
  explicit ProgressLine(bool enabled);
  ~ProgressLine();
  // `describe` is called only when an update is due.
  void update(const std::function<std::string()>& describe);

 private:
  bool enabled_;
  bool on_terminal_;
  std::mutex mutex_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace bloomfront
