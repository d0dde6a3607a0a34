// Input: a base URL on one line, then a link.
#include <vector>

#include "filter/url/dedup_key.h"
#include "filter/url/host.h"
#include "filter/url/standard_parser.h"
#include "tests/fuzz/fuzzing.h"

namespace bloomfront::fuzzing {
namespace {

void check_stable(const UrlView& url) {
  std::string scratch;
  require(parse_by_standard(url.text, nullptr, scratch) == url, "parsing twice changes nothing");
  require(url.host().ends_with(registrable_domain(url.host())), "a domain is a suffix of its host");
  for (const KeyRules& rules : {KeyRules{}, KeyRules{true, {"a", "utm_*"}}}) {
    const std::string key(dedup_key(url, rules, scratch));
    std::string unused;
    const auto key_as_url = parse_url(key, unused);
    require(key_as_url && dedup_key(*key_as_url, rules, scratch) == key, "a key is its own key");
  }
}

}  // namespace

void run(std::string_view input) {
  // A block of its own lets AddressSanitizer see a read past either end.
  const std::string_view line = take_line(input);
  const std::vector<char> own_block(line.begin(), line.end());
  const std::string_view base_text(own_block.data(), own_block.size());

  std::string base_scratch, quick, full;
  const auto base = parse_url(base_text, base_scratch);
  require(base == parse_by_standard(base_text, nullptr, full), "short cuts agree in parsing");
  if (!base) return;
  check_stable(*base);
  const auto url = resolve_url(input, *base, quick);
  require(url == parse_by_standard(input, &*base, full), "short cuts agree in resolving");
  if (url) check_stable(*url);
}

}  // namespace bloomfront::fuzzing
