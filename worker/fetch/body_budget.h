#pragma once

#include <cstddef>

#include "worker/fetch/page.h"

namespace bloomfront {

// Bounds the memory that bodies hold, from their download until they are archived. When it is
// spent, large downloads wait, except for one at a time, so that something always finishes.
class BodyBudget {
 public:
  explicit BodyBudget(std::size_t bytes) : limit_(bytes) {}

  // True, and counted, if the page's body may grow by `more`.
  [[nodiscard]] bool take(const Page& page, std::size_t more) {
    if (spent_ + more > limit_ && page.body.size() + more > kSmallBody) {
      if (overdrawn_ != nullptr && overdrawn_ != &page) return false;
      overdrawn_ = &page;
    }
    spent_ += more;
    return true;
  }

  // True if a download that was refused may now go on.
  bool give_back(const Page& page) {
    spent_ -= page.body.size();
    if (overdrawn_ == &page) overdrawn_ = nullptr;
    return overdrawn_ == nullptr || spent_ < limit_;
  }

 private:
  static constexpr std::size_t kSmallBody = std::size_t{256} << 10;  // Never waits.

  std::size_t limit_;
  std::size_t spent_ = 0;
  const Page* overdrawn_ = nullptr;
};

}  // namespace bloomfront
