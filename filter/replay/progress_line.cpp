#include "filter/replay/progress_line.h"

#include <unistd.h>

#include <cstdio>

namespace bloomfront {

ProgressLine::ProgressLine(bool enabled)
    : enabled_(enabled),
      on_terminal_(::isatty(STDERR_FILENO) != 0),
      due_(std::chrono::steady_clock::now() + std::chrono::seconds(2)) {}

ProgressLine::~ProgressLine() {
  if (shown_ && on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::update(const std::function<std::string()>& describe) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < due_) return;
  due_ = now + std::chrono::milliseconds(on_terminal_ ? 250 : 10'000);
  shown_ = true;
  std::fputs((on_terminal_ ? "\r" + describe() + "\x1b[K" : describe() + "\n").c_str(), stderr);
}

}  // namespace bloomfront
