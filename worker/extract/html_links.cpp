#include "worker/extract/html_links.h"

#include "worker/extract/entities.h"

namespace bloomfront {
namespace {

// Turns attribute values into input for the URL parser. Each result lasts until the next.
class ValueDecoder {
 public:
  explicit ValueDecoder(Charset& charset) : charset_(charset) {}

  std::string_view text(std::string_view value) {
    if (!charset_.is_utf8() && !charset_.hides_markup() && !is_ascii(value)) {
      converted_.clear();
      charset_.append_utf8(value, converted_);
      value = converted_;
    }
    decoded_.clear();
    append_decoded_entities(value, decoded_);
    return decoded_;
  }

  // A path is always sent in UTF-8, but a query in the page's charset.
  std::string_view with_encoded_query(std::string_view link) {
    const std::size_t query = link.find('?');
    const std::size_t fragment = link.find('#');
    if (charset_.is_utf8() || query >= fragment || is_ascii(link.substr(query))) return link;
    std::string written(fragment == std::string_view::npos ? ascii::trim(link.substr(query))
                                                           : link.substr(query, fragment - query));
    std::erase_if(written, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
    converted_ = link.substr(0, query);
    charset_.append_query(written, converted_);
    return converted_;
  }

  std::string_view link(std::string_view value) { return with_encoded_query(text(value)); }

 private:
  static bool is_ascii(std::string_view value) {
    return bytes::find(value, 0, [](bytes::Vector v) { return v < 0; }) == value.size();
  }

  Charset& charset_;
  std::string converted_;
  std::string decoded_;
};

// The URL in "5; url='next.html'", by the HTML Standard's declarative refresh steps.
std::string_view refresh_target(std::string_view content) {
  content = ascii::trim_front(content);
  const std::size_t seconds = content.find_first_not_of("0123456789.");
  if (seconds == 0 || seconds == std::string_view::npos) return {};
  const bool blank = ascii::is_space(content[seconds]);
  content = ascii::trim_front(content.substr(seconds));
  if (content.starts_with(';') || content.starts_with(',')) {
    content = ascii::trim_front(content.substr(1));
  } else if (!blank) {
    return {};
  }
  if (ascii::starts_with_letters(content, "url")) {
    const std::string_view rest = ascii::trim_front(content.substr(3));
    if (rest.starts_with('=')) content = ascii::trim_front(rest.substr(1));
  }
  if (!content.starts_with('"') && !content.starts_with('\'')) return content;
  return content.substr(1, content.find(content.front(), 1) - 1);
}

bool is_only_fragment(std::string_view link) {
  link = ascii::trim_front(link);
  return link.empty() || link.front() == '#';
}

}  // namespace

void write_html_links(const HtmlFacts& facts, const UrlView& page, Charset& charset, LinkSink& sink,
                      std::string& links) {
  ValueDecoder decoder(charset);
  std::string base_link;
  std::string base_scratch;
  const UrlView* base = &page;
  std::optional<UrlView> declared_base;
  if (facts.base) {
    base_link = decoder.link(*facts.base);
    UrlError error{};
    declared_base = resolve_url(base_link, page, base_scratch, &error);
    if (declared_base) {
      base = &*declared_base;
    } else if (error == UrlError::kNotHttp &&
               !ascii::starts_with_letters(base_link, "javascript:") &&
               !ascii::starts_with_letters(base_link, "data:")) {
      base = nullptr;  // Relative links are then no http(s) URLs either.
    }
  }
  const bool base_is_page = base != nullptr && base->text == page.text;

  sink.expect(facts.links.size());
  if (facts.refresh) {
    const std::string_view target = refresh_target(decoder.text(*facts.refresh));
    if (!target.empty()) sink.add(decoder.with_encoded_query(target), base, links);
  }
  for (const HtmlFacts::Link& found : facts.links) {
    const std::string_view link = found.plain ? found.text : decoder.link(found.text);
    if (!base_is_page || !is_only_fragment(link)) sink.add(link, base, links);
  }
}

}  // namespace bloomfront
