#pragma once

#include <string>
#include <string_view>

#include "filter/url/url.h"
#include "worker/extract/repeat_filter.h"

namespace bloomfront {

// Resolves one page's links and writes each result once, within the page's limits.
class LinkSink {
 public:
  void start_page();
  // Optional, before the first add().
  void expect(std::size_t links);
  // Appends the URL and "\n" to `out`, unless it is a repeat, no http(s) URL, or past a limit.
  // Without a base, only absolute URLs count.
  void add(std::string_view link, const UrlView* base, std::string& out);
  // Counts the work of resolving something against `base`. False once the page is cut.
  bool charge(const UrlView& base);

  [[nodiscard]] bool cut() const { return cut_; }
  [[nodiscard]] bool empty() const { return written_ == 0; }

 private:
  RepeatFilter urls_;
  std::string scratch_;
  std::size_t written_ = 0;
  std::size_t base_bytes_ = 0;
  bool cut_ = false;
};

}  // namespace bloomfront
