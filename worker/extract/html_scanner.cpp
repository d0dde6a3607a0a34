#include "worker/extract/html_scanner.h"

#include "filter/url/user_agent.h"
#include "worker/extract/charset.h"
#include "worker/extract/limits.h"
#include "worker/extract/robots_directives.h"

namespace bloomfront {
namespace {

constexpr std::size_t kUsualSpellings = 256;
constexpr std::size_t kRecentSpellings = 8192;

// Unrolled, so that each name's size is a constant and most are passed in one comparison.
template <typename... Names>
[[gnu::always_inline]] inline bool is_one_of(std::string_view tag, const Names&... names) {
  return (ascii::same_letters(tag, names) || ...);
}

bool is_foreign_root(std::string_view tag) { return is_one_of(tag, "svg", "math"); }

// The tags that close an open <svg> or <math>, and the one that holds HTML inside it.
bool returns_to_html(std::string_view tag) {
  return is_one_of(tag, "b", "big", "blockquote", "body", "br", "center", "code", "dd", "div", "dl",
                   "dt", "em", "embed", "h1", "h2", "h3", "h4", "h5", "h6", "head", "hr", "i",
                   "img", "li", "listing", "menu", "meta", "nobr", "ol", "p", "pre", "ruby", "s",
                   "small", "span", "strong", "strike", "sub", "sup", "table", "tt", "u", "ul",
                   "var", "foreignobject");
}

// Marks what makes a link's text more than plain, or ends the part that matters.
constexpr auto kEndsPlainLink = [](bytes::Vector v) {
  return (v == '"') | (v == '#') | (v == '&') | (v <= ' ');
};

}  // namespace

const HtmlFacts& HtmlScanner::scan(std::string_view html, bool xml, std::string_view user_agent) {
  // Nothing after the last ">" can be a whole tag.
  html_ = html.substr(0, html.rfind('>') + 1);
  xml_ = xml;
  user_agent_ = user_agent;
  foreign_depth_ = 0;
  spellings_.clear(kUsualSpellings);
  facts_.links.clear();
  facts_ = {.links = std::move(facts_.links)};

  Skimmed skimmed;
  for (std::size_t at = 0; at < html_.size();) {
    if (foreign_depth_ > 0) {
      at = html_.find('<', at);
    } else {
      skimmer_(html_, at, skimmed);
      for (std::size_t i = 0; i < skimmed.anchor_count; ++i) read_anchor(skimmed.anchors[i]);
      at = skimmed.end;
    }
    if (at < html_.size()) at = html_[at] == '<' ? read_markup(at) : at + 1;
  }
  return facts_;
}

inline void HtmlScanner::keep_link(std::string_view text, bool plain) {
  if (facts_.links.size() == kMaxLinks) {
    facts_.cut = true;
  } else if (spellings_.insert(text)) {
    // Field by field, since copying a struct that was just written stalls the processor.
    HtmlFacts::Link& link = facts_.links.emplace_back();
    link.text = text;
    link.plain = plain;
    // Repeats are mostly near each other, and a table that outgrew the cache would cost more than
    // resolving the distant ones again.
    if (spellings_.size() == kRecentSpellings) spellings_.clear(kRecentSpellings);
  }
}

// For a tag that the skimmer has found whole.
inline void HtmlScanner::read_anchor(std::size_t at) {
  // Nearly every link is the first attribute, or follows a class.
  std::size_t begin = at + 2;
  const auto take = [&](std::string_view text) {
    const bool there = html_.size() - begin > text.size() &&
                       std::memcmp(&html_[begin], text.data(), text.size()) == 0;
    if (there) begin += text.size();
    return there;
  };
  if (take(" class=\"")) {
    const auto is_quote = [](bytes::Vector v) { return v == '"'; };
    begin = std::min(bytes::find<2>(html_, begin, is_quote) + 1, html_.size());
  }
  if (take(" href=\"")) {
    const std::size_t end = bytes::find<4>(html_, begin, kEndsPlainLink);
    if (html_[end] == '"' || html_[end] == '#') {
      return keep_link({&html_[begin], end - begin}, true);
    }
  }
  add_link(TagReader(html_, at + 1).find_attribute("href"));
}

void HtmlScanner::add_link(std::optional<std::string_view> value) {
  if (!value) return;
  // Searching the page, not the value, lets whole vectors be read around a short value.
  const std::size_t begin = value->data() - html_.data();
  const std::string_view page = html_.substr(0, begin + value->size());
  const std::size_t end = bytes::find<3>(page, begin, kEndsPlainLink);
  const bool plain = end == page.size() || page[end] == '#';
  keep_link(plain ? value->substr(0, end - begin) : *value, plain);
}

std::size_t HtmlScanner::read_markup(std::size_t at) {
  const std::string_view text = html_.substr(at);  // At least "<" and a later ">".
  if (ascii::is_letter(text[1])) return read_start_tag(at + 1);
  if (text[1] == '/' && ascii::is_letter(text[2])) {
    TagReader end_tag(html_, at + 2);
    end_tag.finish();
    if (foreign_depth_ > 0 && is_foreign_root(end_tag.tag())) --foreign_depth_;
    return end_tag.end();
  }
  if (text.starts_with("<!--")) return comment_end(html_, at + 4);
  if ((xml_ || foreign_depth_ > 0) && text.starts_with("<![CDATA[")) {
    return position_after(html_, at, "]]>");
  }
  if (text[1] == '!' || text[1] == '?' || text[1] == '/') return position_after(html_, at, ">");
  return at + 1;
}

std::size_t HtmlScanner::read_start_tag(std::size_t name_begin) {
  TagReader whole(html_, name_begin);
  const std::string_view tag = whole.tag();
  if (ascii::same_letters(tag, "meta")) read_meta(whole);
  if (!whole.finish()) return html_.size();
  const auto attribute = [&](std::string_view name) {
    return TagReader(html_, name_begin).find_attribute(name);
  };
  if (foreign_depth_ > 0 && returns_to_html(tag)) foreign_depth_ = 0;

  if (is_one_of(tag, "a", "area")) {
    add_link(attribute("href"));
    if (foreign_depth_ > 0) add_link(attribute("xlink:href"));
  } else if (is_foreign_root(tag)) {
    if (!whole.self_closing()) ++foreign_depth_;
  } else if (foreign_depth_ > 0) {
    return whole.end();
  } else if (is_one_of(tag, "frame", "iframe")) {
    // An empty src is a blank frame, where an empty href is the base.
    if (const auto source = attribute("src"); source != "") add_link(source);
  } else if (ascii::same_letters(tag, "base")) {
    if (!facts_.base) facts_.base = attribute("href");
  }

  if (xml_ && whole.self_closing()) return whole.end();
  if (ascii::same_letters(tag, "script")) return script_end(html_, whole.end());
  if (is_one_of(tag, "style", "title", "textarea", "iframe", "xmp", "noembed", "noframes")) {
    return raw_text_end(html_, whole.end(), tag);
  }
  return ascii::same_letters(tag, "plaintext") ? html_.size() : whole.end();
}

void HtmlScanner::read_meta(TagReader& tag) {
  const auto [raw_name, raw_header, content, charset] =
      tag.find_attributes("name", "http-equiv", "content", "charset");
  if (!tag.finish()) return;
  const auto text_of = [](std::optional<std::string_view> value) {
    return ascii::trim(value.value_or(""));
  };
  const std::string_view name = text_of(raw_name);
  if (!name.empty()) {
    facts_.nofollow |= is_one_of(name, "robots", product_token(user_agent_)) &&
                       robots_tag_forbids_links(text_of(content), user_agent_);
  }
  const std::string_view header = text_of(raw_header);
  if (!facts_.refresh && ascii::same_letters(header, "refresh")) facts_.refresh = content;
  if (facts_.charset.empty()) {
    facts_.charset = ascii::same_letters(header, "content-type")
                         ? content_type_charset(text_of(content))
                         : text_of(charset);
  }
}

}  // namespace bloomfront
