#include "worker/extract/html_tokens.h"

namespace bloomfront {
namespace {

// Whether `text` starts with `opener`, then the whole name `tag`.
bool starts_with_tag(std::string_view text, std::string_view opener, std::string_view tag) {
  const std::size_t size = opener.size() + tag.size();
  return text.size() > size && text.starts_with(opener) &&
         ascii::starts_with_letters(text.substr(opener.size()), tag) &&
         TagReader::kEndsTagName(text[size]);
}

}  // namespace

std::size_t position_after(std::string_view html, std::size_t from, std::string_view terminator) {
  const std::size_t at = html.find(terminator, from);
  return at == std::string_view::npos ? html.size() : at + terminator.size();
}

std::size_t comment_end(std::string_view html, std::size_t from) {
  for (std::size_t at = html.find('>', from); at < html.size(); at = html.find('>', at + 1)) {
    const std::string_view text = html.substr(from, at - from);
    if (text.empty() || text == "-" || text.ends_with("--") || text.ends_with("--!")) return at + 1;
  }
  return html.size();
}

std::size_t raw_text_end(std::string_view html, std::size_t from, std::string_view tag) {
  for (std::size_t at = html.find('<', from); at < html.size(); at = html.find('<', at + 1)) {
    if (starts_with_tag(html.substr(at), "</", tag)) return at;
  }
  return html.size();
}

std::size_t script_end(std::string_view html, std::size_t from) {
  bool in_comment = false;
  bool in_inner_script = false;
  for (std::size_t at = from;; ++at) {
    at = in_comment ? html.find_first_of("<>", at) : html.find('<', at);
    if (at == std::string_view::npos) return html.size();
    const std::string_view text = html.substr(at);
    if (text.front() == '>') {
      if (html.substr(0, at).ends_with("--")) in_comment = in_inner_script = false;
    } else if (starts_with_tag(text, "</", "script")) {
      if (!in_inner_script) return at;
      in_inner_script = false;
    } else if (!in_comment) {
      in_comment = text.starts_with("<!--");
    } else if (starts_with_tag(text, "<", "script")) {
      in_inner_script = true;
    }
  }
}

}  // namespace bloomfront
