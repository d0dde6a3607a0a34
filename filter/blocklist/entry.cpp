#include "filter/blocklist/entry.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "filter/url/ascii.h"
#include "filter/url/dedup_key.h"
#include "filter/url/host.h"

namespace bloomfront {
namespace {

constexpr ascii::ByteSet kNameBytes("abcdefghijklmnopqrstuvwxyz0123456789._-");

bool is_name(std::string_view host) {
  return !host.empty() && std::all_of(host.begin(), host.end(), std::cref(kNameBytes)) &&
         !host.starts_with('.') && !host.ends_with('.');
}

// A lone word is more often a title or a label than a top-level domain, so it must be marked.
std::optional<ListEntry> parse_host(std::string_view written, bool marked, std::string& scratch) {
  written = without_final_dot(written);
  if (is_plain_name(written)) return ListEntry{scratch.assign(written)};
  const bool bare_ipv6 = std::count(written.begin(), written.end(), ':') > 1 && written[0] != '[';
  scratch.clear();
  if (!append_canonical_host(bare_ipv6 ? '[' + std::string(written) + ']' : std::string(written),
                             scratch)) {
    return std::nullopt;
  }
  // The URL Standard also reads "42" and "0.95" as addresses; in a table they are numbers.
  const bool sound = is_ip_address(scratch)
                         ? scratch.starts_with('[') || scratch == written
                         : is_name(scratch) && (marked || scratch == "localhost" ||
                                                scratch.find('.') != std::string::npos);
  return sound ? std::optional(ListEntry{scratch}) : std::nullopt;
}

std::optional<ListEntry> parse_url_entry(std::string_view word, std::string& scratch) {
  if (word.find('\t') != std::string_view::npos) return std::nullopt;
  std::string absolute;
  const std::string_view authority = word.substr(0, word.find('/'));
  if (!authority.ends_with(':')) {
    const std::string_view host = authority.substr(0, authority.rfind(':'));
    const std::string_view path = word.substr(authority.size() + 1);
    const bool is_range =
        !path.empty() && path.size() <= 3 && std::all_of(path.begin(), path.end(), ascii::is_digit);
    if (!parse_host(host, false, scratch) || (is_range && is_ip_address(scratch))) {
      return std::nullopt;
    }
    word = absolute = "http://" + std::string(word);
  }
  std::optional<UrlView> url = parse_url(word, scratch);
  if (!url) return std::nullopt;
  if (url->text.data() == absolute.data()) url->text = scratch.assign(url->text);
  if (url->target() == "/" && url->host() == url->host_and_port()) return ListEntry{url->host()};
  return ListEntry{url->host(), url};
}

// Other options narrow a rule to requests that a crawler does not make, or undo another rule.
bool applies_to_pages(std::string_view options) {
  for (const absl::string_view option : absl::StrSplit(std::string(options), ',')) {
    if (option != "important" && option != "all" && option != "document" && option != "doc") {
      return false;
    }
  }
  return true;
}

std::optional<ListEntry> parse_adblock_rule(std::string_view rule, std::string& scratch) {
  if (const std::size_t dollar = rule.rfind('$'); dollar != std::string_view::npos) {
    if (!applies_to_pages(rule.substr(dollar + 1))) return std::nullopt;
    rule = rule.substr(0, dollar);
  }
  if (rule.ends_with('|')) rule.remove_suffix(1);
  if (rule.ends_with('^')) rule.remove_suffix(1);
  return parse_host(rule, true, scratch);
}

}  // namespace

bool is_plain_name(std::string_view text) {
  if (!is_name(text)) return false;
  const std::size_t last_dot = text.rfind('.');
  return last_dot != std::string_view::npos && ascii::is_letter(text[last_dot + 1]);
}

std::optional<ListEntry> parse_entry(std::string_view word, std::string& scratch) {
  if (is_plain_name(word)) return ListEntry{word};
  if (word.starts_with("||")) return parse_adblock_rule(word.substr(2), scratch);
  if (word.find('/') != std::string_view::npos) return parse_url_entry(word, scratch);
  if (word.starts_with("*.")) word.remove_prefix(1);
  const bool marked = word.starts_with('.');
  return parse_host(word.substr(marked ? 1 : 0), marked, scratch);
}

// These are part of the stored format. The seed is fixed, so that a list always compiles alike.
Fingerprint ListEntry::key() const {
  const Fingerprint of_host = fingerprint_of(without_final_dot(host), 0);
  if (!url) return of_host;
  thread_local std::string scratch;
  const std::string_view key = dedup_key(*url, {}, scratch);
  const std::string_view port = url->host_and_port().substr(url->host().size());
  return fingerprint_of(key.substr(key.find('/', url->scheme().size() + 3)),
                        of_host.low + fingerprint_of(port, 0).low);
}

}  // namespace bloomfront
