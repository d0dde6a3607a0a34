#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "worker/extract/html_tokens.h"
#include "worker/extract/repeat_filter.h"
#include "worker/extract/tag_skimmer.h"

namespace bloomfront {

// What a page says about its links. The text points into the page, and is not decoded.
struct HtmlFacts {
  struct Link {
    std::string_view text;
    bool plain;  // ASCII with no character reference, so that there is nothing to decode.
    bool operator==(const Link&) const = default;
  };
  std::vector<Link> links;  // Without most repeats. Plain ones have lost their fragment.
  std::optional<std::string_view> base;
  std::optional<std::string_view> refresh;  // The content of <meta http-equiv=refresh>.
  std::string_view charset;
  bool nofollow = false;
  bool cut = false;  // At kMaxLinks.

  bool operator==(const HtmlFacts&) const = default;
};

// Finds what an HTML5 parser would, without building a tree. Not thread-safe.
class HtmlScanner {
 public:
  explicit HtmlScanner(Skimmer skimmer = fastest_skimmer()) : skimmer_(skimmer) {}

  // `xml` is for XHTML, where <script/> is empty and CDATA is text. The result lasts until the
  // next call.
  const HtmlFacts& scan(std::string_view html, bool xml, std::string_view user_agent);

 private:
  // These two return the position after what they read.
  std::size_t read_markup(std::size_t at);
  std::size_t read_start_tag(std::size_t name_begin);
  void read_anchor(std::size_t at);
  void read_meta(TagReader& tag);
  void add_link(std::optional<std::string_view> value);
  void keep_link(std::string_view text, bool plain);

  Skimmer skimmer_;
  RepeatFilter spellings_;
  HtmlFacts facts_;
  std::string_view html_;
  std::string_view user_agent_;
  bool xml_ = false;
  std::size_t foreign_depth_ = 0;  // Open <svg> and <math> elements, which hold no raw text.
};

}  // namespace bloomfront
