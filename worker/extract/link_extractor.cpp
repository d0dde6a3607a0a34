#include "worker/extract/link_extractor.h"

#include "worker/extract/html_links.h"
#include "worker/extract/xml_links.h"
#include "worker/fetch/content_coding.h"

namespace bloomfront {
namespace {

enum class DeclaredType : std::uint8_t { kNone, kHtml, kXhtml, kXml, kOther };

DeclaredType declared_type(std::string_view content_type) {
  static constexpr std::pair<std::string_view, DeclaredType> kTypes[] = {
      {"text/html", DeclaredType::kHtml},
      {"application/xhtml+xml", DeclaredType::kXhtml},
      {"application/xml", DeclaredType::kXml},
      {"text/xml", DeclaredType::kXml},
      {"application/rss+xml", DeclaredType::kXml},
      {"application/atom+xml", DeclaredType::kXml},
      {"application/rdf+xml", DeclaredType::kXml},
      {"application/x-rss+xml", DeclaredType::kXml},
      {"", DeclaredType::kNone}};
  content_type = ascii::trim(content_type);
  static constexpr ascii::ByteSet kEndsType(";, \t");
  const std::string_view media_type(
      content_type.begin(),
      std::find_if(content_type.begin(), content_type.end(), std::cref(kEndsType)));
  for (const auto& [name, type] : kTypes) {
    if (ascii::same_letters(media_type, name)) return type;
  }
  return DeclaredType::kOther;
}

// A label that was read from the text as ASCII cannot be right in saying UTF-16.
std::optional<Charset> self_declared_charset(std::string_view label) {
  auto charset = Charset::named(label);
  if (charset && charset->is_utf16()) return Charset();
  return charset;
}

// One response on its way through the extractor.
class PageSearch {
 public:
  PageSearch(HtmlScanner& scanner, LinkSink& sink, const UrlView& page, const ExtractHints& hints,
             std::string& links, std::string& sitemaps)
      : scanner_(scanner),
        sink_(sink),
        page_(page),
        hints_(hints),
        links_(links),
        sitemaps_(sitemaps) {}

  Extracted run(std::string_view body, std::string_view content_type) {
    sink_.start_page();
    body_ = body;
    const bool content_decides = hints_.sitemap || hints_.seed;
    if (content_decides && body_.starts_with("\x1F\x8B")) inflate();
    charset_ = Charset::named(take_byte_order_mark(body_));
    if (!charset_) charset_ = Charset::named(content_type_charset(content_type));
    if (charset_ && charset_->hides_markup()) convert_to_utf8(*charset_);

    const DeclaredType type = declared_type(content_type);
    const std::string_view start = ascii::trim_front(body_);
    const bool markup = start.starts_with('<');
    const bool html = type == DeclaredType::kHtml || type == DeclaredType::kXhtml ||
                      ascii::starts_with_letters(start, "<!doctype html") ||
                      ascii::starts_with_letters(start, "<html");
    XmlRoot root = XmlRoot::kUnknown;
    if (markup && (content_decides || !html)) root = search_xml();
    if (!markup && content_decides && (hints_.sitemap || !html)) search_lines();
    if (result_.content == ContentKind::kOther &&
        (html || root == XmlRoot::kHtml || (markup && type == DeclaredType::kNone))) {
      search_html(type == DeclaredType::kXhtml || type == DeclaredType::kXml);
    }
    if (hints_.sitemap && result_.content == ContentKind::kOther && result_.problem.empty()) {
      result_.problem = "it was named as a sitemap, but is no sitemap, feed or list of URLs";
    }
    if (sink_.cut()) note_cut("it has more than a million links or 32 MiB of them");
    return std::move(result_);
  }

 private:
  void note_cut(std::string_view why) {
    result_.cut = true;
    result_.problem = why;
  }

  void inflate() {
    const Decoded inflated = decode_content("gzip", body_, kMaxSitemapBytes + 1, inflated_);
    body_ = inflated.text;
    damaged_ = inflated.damaged;
  }

  void convert_to_utf8(Charset& charset) {
    if (charset.is_utf8() || !converted_.empty()) return;
    charset.append_utf8(body_, converted_);
    body_ = converted_;
  }

  // Says why a sitemap or feed was not read to its end. True if its last part is missing.
  bool note_missing_end() {
    if (damaged_) result_.problem = "its gzip data is damaged or ends too soon";
    if (body_.size() > kMaxSitemapBytes) note_cut("only the first 50 MiB of a sitemap are read");
    return damaged_ || result_.cut;
  }

  XmlRoot search_xml() {
    auto own = charset_ ? std::nullopt : self_declared_charset(xml_declaration_charset(body_));
    Charset* charset = charset_ ? &*charset_ : own ? &*own : nullptr;
    // The body itself stays as it is, in case it proves to be HTML.
    std::string_view xml = body_.substr(0, kMaxSitemapBytes);
    std::string utf8;
    if (charset != nullptr && !charset->is_utf8() && converted_.empty()) {
      charset->append_utf8(xml, utf8);
      xml = utf8;
    }
    XmlResult read = write_xml_links(xml, page_, sink_, links_, sitemaps_);
    if (read.root == XmlRoot::kUnknown || read.root == XmlRoot::kHtml) return read.root;
    const bool feed = read.root == XmlRoot::kRss || read.root == XmlRoot::kAtom;
    result_.content = feed ? ContentKind::kFeed : ContentKind::kSitemap;
    result_.problem = std::move(read.problem);
    note_missing_end();
    return read.root;
  }

  void search_lines() {
    std::string_view text = ascii::trim_front(body_.substr(0, kMaxSitemapBytes));
    // Text that nobody named as a sitemap is one only if it starts like one.
    if (!hints_.sitemap && !ascii::starts_with_letters(text, "http")) return;
    if (note_missing_end()) text = text.substr(0, text.find_last_of("\r\n") + 1);
    for (std::size_t begin = 0, end = 0; begin < text.size() && !sink_.cut(); begin = end + 1) {
      end = bytes::find(text, begin, [](bytes::Vector v) { return (v == '\n') | (v == '\r'); });
      if (end > begin) sink_.add(text.substr(begin, end - begin), nullptr, links_);
    }
    if (!sink_.empty()) result_.content = ContentKind::kSitemap;
  }

  void search_html(bool xml) {
    const HtmlFacts* facts = &scanner_.scan(body_, xml, hints_.user_agent);
    if (!charset_) {
      charset_ = self_declared_charset(facts->charset);
      if (!charset_)
        charset_ = self_declared_charset(xml_declaration_charset(body_)).value_or(Charset());
      if (charset_->hides_markup()) {
        convert_to_utf8(*charset_);
        facts = &scanner_.scan(body_, xml, hints_.user_agent);
      }
    }
    if (facts->nofollow && hints_.obey_nofollow) {
      result_.content = ContentKind::kNofollow;
      return;
    }
    result_.content = ContentKind::kHtml;
    write_html_links(*facts, page_, *charset_, sink_, links_);
    if (facts->cut) note_cut("it has more than a million links");
    if (!inflated_.empty()) note_missing_end();
  }

  HtmlScanner& scanner_;
  LinkSink& sink_;
  const UrlView& page_;
  const ExtractHints& hints_;
  std::string& links_;
  std::string& sitemaps_;

  std::string_view body_;  // May point into the next two.
  std::string inflated_;
  std::string converted_;
  std::optional<Charset> charset_;
  bool damaged_ = false;
  Extracted result_;
};

}  // namespace

bool may_hold_links(std::string_view content_type, const ExtractHints& hints) {
  return hints.sitemap || hints.seed || declared_type(content_type) != DeclaredType::kOther;
}

struct LinkExtractor::Buffers {
  HtmlScanner scanner;
  LinkSink sink;
  std::string page_url;
};

LinkExtractor::LinkExtractor() : buffers_(std::make_unique<Buffers>()) {}
LinkExtractor::~LinkExtractor() = default;

Extracted LinkExtractor::extract(std::string_view body, std::string_view page_url,
                                 std::string_view content_type, const ExtractHints& hints,
                                 std::string& links, std::string& sitemaps) {
  const auto page = parse_url(page_url, buffers_->page_url);
  if (!page || !may_hold_links(content_type, hints)) return {};
  return PageSearch(buffers_->scanner, buffers_->sink, *page, hints, links, sitemaps)
      .run(body, content_type);
}

}  // namespace bloomfront
