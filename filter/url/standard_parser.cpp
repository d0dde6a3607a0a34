#include "filter/url/standard_parser.h"

#include "filter/url/byte_vector.h"
#include "filter/url/host.h"
#include "filter/url/percent.h"

namespace bloomfront {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_slash(char c) { return c == '/' || c == '\\'; }

// Leaves out the surrounding blanks, the fragment, and tabs and line breaks anywhere.
std::string_view cleaned(std::string_view input, std::string& copy) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!input.empty() && blank(input.front())) input.remove_prefix(1);
  while (!input.empty() && blank(input.back())) input.remove_suffix(1);
  input = input.substr(0, input.find('#'));
  const auto breaks = [](auto c) { return (c == '\t') | (c == '\n') | (c == '\r'); };
  if (bytes::find<4>(input, 0, breaks) == input.size()) return input;
  copy = input;
  std::erase_if(copy, breaks);
  return copy;
}

// Empty when the input starts with none.
std::string_view scheme_of(std::string_view input) {
  for (std::size_t i = 0; i < input.size(); ++i) {
    const char c = input[i];
    if (c == ':') return input.substr(0, i);
    const bool allowed_later = ascii::is_digit(c) || c == '+' || c == '-' || c == '.';
    if (!ascii::is_letter(c) && (i == 0 || !allowed_later)) break;
  }
  return {};
}

void append_userinfo(std::string_view userinfo, std::string& out) {
  const std::size_t start = out.size();
  const std::size_t colon = std::min(userinfo.find(':'), userinfo.size());
  append_percent_encoded(userinfo.substr(0, colon), kEscapedInUserinfo, out);
  if (colon + 1 < userinfo.size()) {
    out += ':';
    append_percent_encoded(userinfo.substr(colon + 1), kEscapedInUserinfo, out);
  }
  if (out.size() > start) out += '@';
}

bool append_port(std::string_view digits, bool secure, std::string& out) {
  unsigned port = 0;
  for (const char c : digits) {
    port = port * 10 + (c - '0');
    if (!ascii::is_digit(c) || port > 65535) return false;
  }
  if (!digits.empty() && port != (secure ? 443 : 80)) out.append(":").append(std::to_string(port));
  return true;
}

// Moves the authority from the front of `rest` to `out`, which holds the scheme and "://".
std::optional<UrlError> take_authority(std::string_view& rest, UrlView& url, std::string& out) {
  while (!rest.empty() && is_slash(rest.front())) rest.remove_prefix(1);
  std::string_view authority = rest.substr(0, bytes::find(rest, 0, [](bytes::Vector v) {
                                             return (v == '/') | (v == '\\') | (v == '?');
                                           }));
  rest.remove_prefix(authority.size());
  if (authority.find('@') != kNowhere) {
    const std::size_t at = authority.rfind('@');
    append_userinfo(authority.substr(0, at), out);
    authority.remove_prefix(at + 1);
  }
  const std::size_t colon =
      authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  const std::string_view host = authority.substr(0, colon);
  if (host.empty()) return UrlError::kNoHost;
  url.host_begin = out.size();
  if (!append_canonical_host(host, out)) return UrlError::kBadHost;
  url.host_end = out.size();
  if (colon != kNowhere && !append_port(authority.substr(colon + 1), out[4] == 's', out)) {
    return UrlError::kBadPort;
  }
  url.path_begin = out.size();
  return std::nullopt;
}

// Appends the segments of `path` to `out`, whose own path begins at `path_begin` and ends in "/".
void append_segments(std::string_view path, std::size_t path_begin, std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + 3 * path.size() + 2);
  char* const top = out.data() + path_begin + 1;
  char* segment = out.data() + start;
  char* end = segment;
  // False when the segment was "." or "..", and is gone.
  const auto close_segment = [&] {
    const bool may_be_dots = *segment == '.' || (segment[0] == '%' && segment[1] == '2');
    const int dots = may_be_dots ? dots_in_segment({segment, end}) : 0;
    if (dots == 0) return true;
    end = segment;
    if (dots == 2 && end != top) {
      for (--end; end[-1] != '/';) --end;
    }
    return false;
  };
  for (const char c : path) {
    if (kEscapedInPath(c)) {
      end = write_escape(c, end);
    } else if (!is_slash(c)) {
      *end++ = c;
    } else {
      if (close_segment()) *end++ = '/';
      segment = end;
    }
  }
  close_segment();
  out.resize(end - out.data());
}

std::optional<UrlError> serialize(std::string_view rest, const UrlView* base, UrlView& url,
                                  std::string& out) {
  if (const std::string_view scheme = scheme_of(rest); !scheme.empty()) {
    const bool secure = ascii::same_letters(scheme, "https");
    if (!secure && !ascii::same_letters(scheme, "http")) return UrlError::kNotHttp;
    rest.remove_prefix(scheme.size() + 1);
    out = secure ? "https://" : "http://";
    if (base != nullptr && base->secure() != secure) base = nullptr;
  } else if (base == nullptr) {
    return rest.empty() ? UrlError::kEmpty : UrlError::kNoScheme;
  } else {
    out = base->secure() ? "https://" : "http://";
  }

  if (base == nullptr || (rest.size() > 1 && is_slash(rest[0]) && is_slash(rest[1]))) {
    if (const auto error = take_authority(rest, url, out)) return error;
    base = nullptr;
  } else {
    url = *base;
    out = rest.empty() ? base->text : base->root();
    if (rest.empty()) return std::nullopt;
  }

  const std::string_view path = rest.substr(0, rest.find('?'));
  const bool from_root = !path.empty() && is_slash(path.front());
  if (base == nullptr || from_root) {
    out += '/';
  } else {
    out += base->path().substr(0, path.empty() ? kNowhere : base->path().rfind('/') + 1);
  }
  if (!path.empty()) append_segments(path.substr(from_root ? 1 : 0), url.path_begin, out);
  url.query_begin = out.size();
  if (path.size() < rest.size()) {
    append_percent_encoded(rest.substr(path.size()), kEscapedInQuery, out);
  }
  return std::nullopt;
}

}  // namespace

int dots_in_segment(std::string_view segment) {
  int dots = 0;
  for (; !segment.empty(); ++dots) {
    const bool plain = segment.front() == '.';
    if (dots == 2 || (!plain && !ascii::starts_with_letters(segment, "%2e"))) return 0;
    segment.remove_prefix(plain ? 1 : 3);
  }
  return dots;
}

std::optional<UrlView> parse_by_standard(std::string_view input, const UrlView* base,
                                         std::string& out, UrlError* error) {
  std::string copy;
  UrlView url;
  const auto failure = input.size() > kMaxUrlInputBytes
                           ? UrlError::kTooLong
                           : serialize(cleaned(input, copy), base, url, out);
  if (failure) {
    if (error != nullptr) *error = *failure;
    return std::nullopt;
  }
  url.text = out;
  return url;
}

}  // namespace bloomfront
