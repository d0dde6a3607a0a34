// The short cuts. Each proves that text needs no rewriting, or leaves it to the standard's parser.
#include "filter/url/url.h"

#include "filter/url/byte_vector.h"
#include "filter/url/ip_address.h"
#include "filter/url/percent.h"
#include "filter/url/standard_parser.h"

namespace bloomfront {
namespace {

constexpr auto kEndsPlainHost = [](bytes::Vector v) {
  return (bytes::outside_range(v, 'a', 'z') & bytes::outside_range(v, '-', '9')) | (v == '/');
};

// Marks every byte that a query escapes, and a few that it does not. The test with "| 2" finds
// both "<" and ">".
constexpr auto kOddInQuery = [](bytes::Vector v) {
  return bytes::outside_range(v, '$', '~') | ((v | 2) == '>') | (v == '\'');
};

// Likewise for a path, and "?", "\", and a "/" before what may be a dot segment.
constexpr auto kOddInPath = [](bytes::Vector v) {
  return bytes::outside_range(v, '$', 'z') | ((v | 2) == '>') | ((v | 2) == '^') | (v == '?') |
         (v == '`') | ((v == '/') & bytes::following((v == '.') | (v == '%')));
};

// Moves `at` past a decimal number without leading zeros. Gives a million where there is none.
[[gnu::always_inline]] inline unsigned take_plain_number(std::string_view text, std::size_t& at) {
  const std::size_t begin = at;
  unsigned value = 0;
  for (; at < text.size() && at < begin + 6 && ascii::is_digit(text[at]); ++at) {
    value = value * 10 + (text[at] - '0');
  }
  return at == begin || (text[begin] == '0' && at > begin + 1) ? 1'000'000 : value;
}

bool is_name_or_plain_ipv4(std::string_view host) {
  std::size_t at = 0;
  for (int part = 0; part < 4 && take_plain_number(host, at) <= 255; ++part, ++at) {
    if (at == host.size()) return part == 3;
    if (host[at] != '.') break;
  }
  return !ends_in_number(host);
}

// Sets the offsets up to `path_begin`, if everything before the path is canonical.
[[gnu::always_inline]] inline bool has_plain_root(std::string_view text, UrlView& url) {
  if (text.size() < sizeof "http://a" || std::memcmp(text.data(), "http", 4) != 0) return false;
  const bool secure = text[4] == 's';
  const std::size_t host_begin = secure ? 8 : 7;
  if (std::memcmp(text.data() + host_begin - 3, "://", 3) != 0) return false;
  std::size_t at = bytes::find<2>(text, host_begin, kEndsPlainHost);
  if (at == host_begin || at == text.size()) return false;
  url.host_begin = host_begin;
  url.host_end = at;
  // A host that ends in two letters may still be a number, such as "0xde", but ".com" and ".de"
  // cannot. The operators do not short-circuit, because a mix of endings would be mispredicted.
  static constexpr ascii::ByteSet kInNoNumber("ghijklmnopqrstuvwyz");
  const int surely_name =
      int{text[at - 2] >= 'a'} & int{text[at - 1] >= 'a'} &
      (int{kInNoNumber(text[at - 1])} | int{kInNoNumber(text[at - 2])} | int{text[at - 3] == '.'});
  if (surely_name == 0 && !is_name_or_plain_ipv4(text.substr(host_begin, at - host_begin)))
    return false;
  if (text[at] == ':') {
    const unsigned port = take_plain_number(text, ++at);
    if (port > 65535 || port == (secure ? 443 : 80) || at == text.size()) return false;
  }
  url.path_begin = at;
  return text[at] == '/';
}

bool starts_dot_segment(std::string_view text) {
  // "%2e%2e" is the longest, and "%2" or "." starts every one.
  if (!text.starts_with('.') && !text.starts_with("%2")) return false;
  text = text.substr(0, sizeof "%2e%2e");
  return dots_in_segment(text.substr(0, text.find_first_of("/?#"))) != 0;
}

// If the path and query from `at` on are canonical, sets `url.query_begin`, and `url.text` to the
// text before the fragment. With `kSkipNonAscii`, bytes outside ASCII count as canonical.
template <bool kSkipNonAscii = false>
[[gnu::always_inline]] inline bool has_plain_target(std::string_view text, std::size_t at,
                                                    UrlView& url) {
  const auto marked_by = [](auto test) {
    return [test](bytes::Vector v) { return kSkipNonAscii ? test(v) & (v >= 0) : test(v); };
  };
  for (; (at = bytes::find<3, 1>(text, at, marked_by(kOddInPath))) < text.size(); ++at) {
    const char c = text[at];
    if (c == '?' || c == '#') break;
    if (c == '/' ? starts_dot_segment(text.substr(at + 1)) : c == '\\' || kEscapedInPath(c)) {
      return false;
    }
  }
  url.query_begin = at;
  for (; (at = bytes::find<2>(text, at, marked_by(kOddInQuery))) < text.size() && text[at] != '#';
       ++at) {
    if (kEscapedInQuery(text[at])) return false;
  }
  url.text = {text.data(), at};
  return text.size() <= kMaxUrlInputBytes;
}

[[gnu::always_inline]] inline bool is_plain_url(std::string_view text, UrlView& url) {
  return has_plain_root(text, url) && has_plain_target(text, url.path_begin, url);
}

// Takes the leading "../" and "./" off a relative link, and gives the part of the base that the
// rest is appended to. Empty when the link is not that simple.
std::string_view take_base_prefix(std::string_view& link, const UrlView& base) {
  if (link.starts_with('/')) return link.starts_with("//") ? std::string_view() : base.root();
  if (link.empty() || link[0] == '?' || link[0] == '#') return {};
  if (link[0] != '.') {
    const std::size_t end = bytes::find(
        link, 0, [](bytes::Vector v) { return (v == ':') | (v == '/') | (v == '?') | (v == '#'); });
    if (end < link.size() && link[end] == ':') return {};
  }
  const auto last_slash = [&](std::size_t end) {
    return static_cast<const char*>(memrchr(base.text.data(), '/', end)) - base.text.data();
  };
  std::size_t slash = last_slash(base.query_begin);
  if (link.starts_with("./")) link.remove_prefix(2);
  for (; link.starts_with("../"); link.remove_prefix(3)) {
    if (slash > base.path_begin) slash = last_slash(slash);
  }
  return starts_dot_segment(link) ? std::string_view() : base.text.substr(0, slash + 1);
}

// Writes `prefix`, which is canonical and has the root of `root`, and then `target`, if that needs
// no change but the escaping of bytes outside ASCII.
std::optional<UrlView> join_escaping(std::string_view prefix, const UrlView& root,
                                     std::string_view target, std::string& out) {
  UrlView parts;
  if (!has_plain_target<true>(target, 0, parts)) return std::nullopt;
  out.assign(prefix);
  append_percent_encoded(parts.text.substr(0, parts.query_begin), kEscapedInPath, out);
  const auto query_begin = static_cast<std::uint32_t>(out.size());
  if (!parts.query().empty()) append_percent_encoded(parts.query(), kEscapedInQuery, out);
  return UrlView{out, root.host_begin, root.host_end, root.path_begin, query_begin};
}

[[gnu::noinline]] std::optional<UrlView> parse_odd_url(std::string_view input, std::string& scratch,
                                                       UrlError* error) {
  if (UrlView root; input.size() <= kMaxUrlInputBytes && has_plain_root(input, root)) {
    const auto url = join_escaping(input.substr(0, root.path_begin), root,
                                   input.substr(root.path_begin), scratch);
    if (url) return url;
  }
  auto url = parse_by_standard(input, nullptr, scratch, error);
  if (url && input.starts_with(url->text)) url->text = input.substr(0, url->text.size());
  return url;
}

}  // namespace

std::string_view describe(UrlError error) {
  switch (error) {
    case UrlError::kEmpty:
      return "it is empty";
    case UrlError::kNoScheme:
      return "it has no scheme; start it with http:// or https://";
    case UrlError::kNotHttp:
      return "it does not start with http:// or https://";
    case UrlError::kNoHost:
      return "it names no host";
    case UrlError::kBadHost:
      return "its host is neither a valid name nor a valid address";
    case UrlError::kBadPort:
      return "its port is not a number from 0 to 65535";
    case UrlError::kTooLong:
      return "it is longer than 256 MiB";
  }
  return {};
}

std::optional<UrlView> parse_url(std::string_view input, std::string& scratch, UrlError* error) {
  if (UrlView url; is_plain_url(input, url)) [[likely]] {
    return url;
  }
  return parse_odd_url(input, scratch, error);
}

std::optional<UrlView> resolve_url(std::string_view link, const UrlView& base, std::string& scratch,
                                   UrlError* error) {
  UrlView url;
  if (is_plain_url(link, url)) return url;
  std::string_view rest = link;
  const std::string_view prefix = take_base_prefix(rest, base);
  if (prefix.empty()) {
    const bool absolute = link.starts_with("http://") || link.starts_with("https://");
    return absolute ? parse_odd_url(link, scratch, error)
                    : parse_by_standard(link, &base, scratch, error);
  }
  if (!has_plain_target(rest, 0, url)) {
    const auto escaped = join_escaping(prefix, base, rest, scratch);
    return escaped ? escaped : parse_by_standard(link, &base, scratch, error);
  }
  scratch.clear();
  scratch.append(prefix).append(url.text);
  return UrlView{scratch, base.host_begin, base.host_end, base.path_begin,
                 static_cast<std::uint32_t>(prefix.size() + url.query_begin)};
}

}  // namespace bloomfront
