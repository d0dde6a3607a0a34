#pragma once

#include <string>
#include <string_view>

#include "worker/extract/link_sink.h"

namespace bloomfront {

enum class XmlRoot : std::uint8_t { kUnknown, kHtml, kUrlSet, kSitemapIndex, kRss, kAtom };

struct XmlResult {
  XmlRoot root = XmlRoot::kUnknown;
  std::string problem;  // Where and why reading stopped early. The links before it are kept.
};

// Reads a sitemap, a sitemap index, or an RSS or Atom feed, in UTF-8. Any other document is left
// at its root element. A bare "&" is taken as text, since many sitemaps have one.
XmlResult write_xml_links(std::string_view xml, const UrlView& page, LinkSink& sink,
                          std::string& links, std::string& sitemaps);

}  // namespace bloomfront
