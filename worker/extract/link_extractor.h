#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "worker/extract/limits.h"
#include "worker/extract/robots_directives.h"

namespace bloomfront {

struct ExtractHints {
  bool sitemap = false;  // Named as a sitemap: XML, text or gzip, under any content type.
  bool seed = false;     // May be a sitemap or a feed, so the content decides.
  bool obey_nofollow = true;
  // The whole User-Agent value or its product token: <meta name> may address this crawler alone.
  std::string_view user_agent;
};

enum class ContentKind : std::uint8_t { kOther, kHtml, kSitemap, kFeed, kNofollow };

struct Extracted {
  ContentKind content = ContentKind::kOther;
  bool cut = false;     // One of limits.h was reached, so links are missing.
  std::string problem;  // Why links may be missing, for Report.reason. Usually empty.
};

// False when a body of this Content-Type would not be searched, so that it need not be kept.
[[nodiscard]] bool may_hold_links(std::string_view content_type, const ExtractHints& hints);

// Finds the links of HTML pages, sitemaps and feeds. Keep one for many pages: it reuses its
// buffers. Not thread-safe.
class LinkExtractor {
 public:
  LinkExtractor();
  ~LinkExtractor();
  LinkExtractor(const LinkExtractor&) = delete;
  LinkExtractor& operator=(const LinkExtractor&) = delete;

  // Appends canonical http(s) URLs in document order, each once and followed by "\n". The entries
  // of a sitemap index go to `sitemaps`, all others to `links`. A link that is only a fragment is
  // left out unless <base> makes it another page. `body` has had its Content-Encoding removed, and
  // `content_type` is the whole header value, or empty. No input makes this throw.
  Extracted extract(std::string_view body, std::string_view page_url, std::string_view content_type,
                    const ExtractHints& hints, std::string& links, std::string& sitemaps);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace bloomfront
