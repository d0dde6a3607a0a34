#include "worker/extract/xml_links.h"

#define XML_DTD  // Declares the limits on entity expansion.
#include <expat.h>
#include <malloc.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "filter/url/ascii.h"

namespace bloomfront {
namespace {

// Expat keeps every open element and every distinct name, so 50 MB could make it hold gigabytes.
constexpr std::size_t kMaxParserBytes = std::size_t{32} << 20;
thread_local std::size_t parser_bytes = 0;

void* bounded_realloc(void* block, std::size_t size) {
  const std::size_t others = parser_bytes - malloc_usable_size(block);
  void* moved = others + size > kMaxParserBytes ? nullptr : std::realloc(block, size + 1);
  if (moved != nullptr) parser_bytes = others + malloc_usable_size(moved);
  return moved;
}

constexpr XML_Memory_Handling_Suite kBoundedMemory = {
    [](std::size_t size) { return bounded_realloc(nullptr, size); }, bounded_realloc,
    [](void* block) {
      parser_bytes -= malloc_usable_size(block);
      std::free(block);
    }};

// Any other "&" is escaped before parsing, and so read as text.
bool starts_with_xml_reference(std::string_view text) {
  const std::size_t end = text.substr(0, sizeof "&#x0010FFFF").find(';');
  if (end == std::string_view::npos) return false;
  const std::string_view name = text.substr(1, end - 1);
  return name.starts_with('#') || name == "amp" || name == "lt" || name == "gt" || name == "quot" ||
         name == "apos";
}

const char* xml_attribute(const char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == *attributes) return attributes[1];
  }
  return nullptr;
}

class XmlLinkReader {
 public:
  XmlLinkReader(const UrlView& page, LinkSink& sink, std::string& links, std::string& sitemaps)
      : sink_(sink), links_(links), sitemaps_(sitemaps), base_(page) {
    XML_SetUserData(parser_.get(), this);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser_.get(), 2);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          static_cast<XmlLinkReader*>(self)->open(name, attributes);
        },
        [](void* self, const char*) { static_cast<XmlLinkReader*>(self)->close(); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      auto* reader = static_cast<XmlLinkReader*>(self);
      if (reader->link_depth_ != 0) reader->link_.append(text, size);
    });
    // Default attributes are applied to every element, which takes quadratic time.
    XML_SetAttlistDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, const char*, int) {
          static_cast<XmlLinkReader*>(self)->stop();
        });
  }

  XmlResult read(std::string_view xml) {
    std::size_t cdata = xml.find(kCdataStart);
    std::size_t fed = 0;
    for (std::size_t at = xml.find('&'); at < xml.size() && going_; at = xml.find('&', at)) {
      if (cdata < at) {
        const std::size_t cdata_end = xml.find("]]>", cdata);
        at = std::max(at, cdata_end);
        cdata = xml.find(kCdataStart, cdata_end);
      } else if (!starts_with_xml_reference(xml.substr(at++))) {
        feed(xml.substr(fed, at - fed));
        feed("amp;");
        fed = at;
      }
    }
    feed(xml.substr(fed));
    parse_pending(true);
    return {root_, going_ || sink_.cut() ? "" : problem()};
  }

 private:
  static constexpr std::string_view kCdataStart = "<![CDATA[";
  static constexpr std::size_t kMaxBaseBytes = 8192;
  static constexpr std::size_t kMaxBaseDepth = 4;  // <link> lies no deeper.

  void feed(std::string_view text) {
    while (going_ && !text.empty()) {
      const std::string_view part = text.substr(0, piece_bytes_ - pending_.size());
      pending_ += part;
      text.remove_prefix(part.size());
      if (pending_.size() == piece_bytes_) parse_pending(false);
    }
  }

  void parse_pending(bool last) {
    going_ = going_ && XML_Parse(parser_.get(), pending_.data(), static_cast<int>(pending_.size()),
                                 last ? 1 : 0) == XML_STATUS_OK;
    pending_.clear();
    // Expat reads an unfinished token again with each piece, so a long one gets longer pieces.
    const bool stalled = XML_GetCurrentByteIndex(parser_.get()) == parsed_bytes_;
    parsed_bytes_ = XML_GetCurrentByteIndex(parser_.get());
    if (stalled) piece_bytes_ *= 2;
  }

  void stop() { XML_StopParser(parser_.get(), XML_FALSE); }

  [[nodiscard]] std::string problem() const {
    const char* cause = XML_ErrorString(XML_GetErrorCode(parser_.get()));
    return "its XML was read only up to line " +
           std::to_string(XML_GetCurrentLineNumber(parser_.get())) + ": " +
           (cause != nullptr ? cause : "out of memory");
  }

  void open_root(std::string_view name) {
    prefix_ = name.substr(0, name.find(':') + 1);
    name.remove_prefix(prefix_.size());
    if (name == "urlset") root_ = XmlRoot::kUrlSet;
    if (name == "sitemapindex") root_ = XmlRoot::kSitemapIndex;
    if (name == "rss" || name == "RDF") root_ = XmlRoot::kRss;
    if (name == "feed") root_ = XmlRoot::kAtom;
    if (name == "html") root_ = XmlRoot::kHtml;
    if (root_ == XmlRoot::kUnknown || root_ == XmlRoot::kHtml) stop();
  }

  void open(std::string_view name, const char** attributes) {
    if (++depth_ == 1) open_root(name);
    if (depth_ > kMaxBaseDepth) return;
    if (const char* base = xml_attribute(attributes, "xml:base")) push_base(base);
    if (name.starts_with(prefix_)) name.remove_prefix(prefix_.size());
    const bool feed = root_ == XmlRoot::kRss || root_ == XmlRoot::kAtom;
    if (feed ? name != "link" && name != "atom:link" : name != "loc" || depth_ != 3) return;
    if (const char* target = xml_attribute(attributes, "href")) {
      const char* given = xml_attribute(attributes, "rel");
      const std::string_view relation = given != nullptr ? given : "alternate";
      if (relation == "alternate" || relation == "next") add(target);
    } else {
      link_depth_ = depth_;
      link_.clear();
    }
  }

  void close() {
    if (link_depth_ == depth_) {
      link_depth_ = 0;
      add(link_);
    }
    if (!outer_bases_.empty() && outer_bases_.back().depth == depth_) {
      base_ = outer_bases_.back().url;
      outer_bases_.pop_back();
    }
    --depth_;
  }

  void push_base(std::string_view link) {
    std::string scratch;
    if (!sink_.charge(base_)) return stop();
    const auto url = resolve_url(link, base_, scratch);
    if (!url || url->text.size() > kMaxBaseBytes) return;
    outer_bases_.push_back({base_, depth_});
    base_ = *url;
    base_.text = base_texts_[depth_] = url->text;
  }

  void add(std::string_view link) {
    if (ascii::trim_front(link).empty()) return;
    sink_.add(link, &base_, root_ == XmlRoot::kSitemapIndex ? sitemaps_ : links_);
    if (sink_.cut()) stop();
  }

  struct OuterBase {
    UrlView url;
    std::size_t depth;  // Of the element whose xml:base replaced it.
  };

  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{
      XML_ParserCreate_MM("UTF-8", &kBoundedMemory, nullptr), XML_ParserFree};
  LinkSink& sink_;
  std::string& links_;
  std::string& sitemaps_;

  std::string pending_;
  std::size_t piece_bytes_ = 64 << 10;
  XML_Index parsed_bytes_ = -1;
  bool going_ = true;

  XmlRoot root_ = XmlRoot::kUnknown;
  std::string prefix_;  // The root's namespace prefix, with its colon.
  std::size_t depth_ = 0;
  std::size_t link_depth_ = 0;  // Of the open element whose text is a link; 0 for none.
  std::string link_;
  UrlView base_;
  std::vector<OuterBase> outer_bases_;
  std::string base_texts_[kMaxBaseDepth + 1];
};

}  // namespace

XmlResult write_xml_links(std::string_view xml, const UrlView& page, LinkSink& sink,
                          std::string& links, std::string& sitemaps) {
  return XmlLinkReader(page, sink, links, sitemaps).read(ascii::trim_front(xml));
}

}  // namespace bloomfront
