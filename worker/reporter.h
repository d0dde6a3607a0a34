#pragma once

#include <string>

#include "worker/extract/link_extractor.h"
#include "worker/fetch/page.h"

namespace bloomfront {

// Completes the report of a page that was answered: its links, or its redirect, or its robots.txt.
// Keep one for many pages. Not thread-safe.
class Reporter {
 public:
  void complete(Page& page, const wire::FetchSettings& settings);

 private:
  void report_redirect(Page& page);
  void report_links(Page& page, std::string_view text, const wire::FetchSettings& settings);

  LinkExtractor extractor_;
  // Scratch space.
  std::string decoded_;
  std::string links_;
  std::string sitemaps_;
};

}  // namespace bloomfront
