#pragma once

#include <string>

#include "worker/extract/charset.h"
#include "worker/extract/html_scanner.h"
#include "worker/extract/link_sink.h"

namespace bloomfront {

// Decodes and resolves the links that a scan found. `charset` is the page's; where it hides
// markup, the text that was scanned is the page converted to UTF-8.
void write_html_links(const HtmlFacts& facts, const UrlView& page, Charset& charset, LinkSink& sink,
                      std::string& links);

}  // namespace bloomfront
