#pragma once

#include <string>
#include <vector>

#include "worker/extract/link_extractor.h"

namespace bloomfront::testing {

using Urls = std::vector<std::string>;

inline constexpr std::string_view kSite = "http://example.org";

// URLs on kSite are shortened to their path.
inline Urls urls_in(std::string_view lines) {
  Urls urls;
  for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;
       lines.remove_prefix(end + 1)) {
    const std::size_t begin =
        lines.starts_with(kSite) && lines[kSite.size()] == '/' ? kSite.size() : 0;
    urls.emplace_back(lines.substr(begin, end - begin));
  }
  return urls;
}

struct Extraction : Extracted {
  Urls links;
  Urls sitemaps;
};

// One extractor serves every test, as one serves every page of a worker.
inline Extraction extraction(std::string_view body, std::string_view type,
                             const ExtractHints& hints = {},
                             std::string_view url = "http://example.org/x/y") {
  static LinkExtractor extractor;
  std::string links;
  std::string sitemaps;
  const Extracted result = extractor.extract(body, url, type, hints, links, sitemaps);
  return {result, urls_in(links), urls_in(sitemaps)};
}

inline Urls html_links(std::string_view body) { return extraction(body, "text/html").links; }

}  // namespace bloomfront::testing
