// Input: one byte of hints, a Content-Type on one line, then the body.
#include <set>

#include "filter/url/standard_parser.h"
#include "tests/fuzz/fuzzing.h"
#include "worker/extract/html_scanner.h"
#include "worker/extract/link_extractor.h"

namespace bloomfront::fuzzing {
namespace {

// Leaves every "<" to the tokeniser.
void skim_nothing(std::string_view html, std::size_t from, Skimmed& result) {
  result.end = std::min(html.find('<', from), html.size());
  result.anchor_count = 0;
}

void check_skimmers(std::string_view html, bool xml) {
  static HtmlScanner exact(skim_nothing);
  static HtmlScanner skimming[] = {HtmlScanner(fastest_skimmer()), HtmlScanner(portable_skimmer())};
  const HtmlFacts& expected = exact.scan(html, xml, "bot");
  for (HtmlScanner& scanner : skimming) {
    require(scanner.scan(html, xml, "bot") == expected, "skimming changes no result");
  }
}

}  // namespace

void run(std::string_view input) {
  static LinkExtractor extractor;
  const unsigned choice = take_choice(input);
  const ExtractHints hints{(choice & 1) != 0, (choice & 2) != 0, (choice & 4) != 0, "bot"};
  const std::string_view content_type = take_line(input);
  check_skimmers(input, (choice & 8) != 0);

  std::string links, sitemaps, scratch;
  extractor.extract(input, "http://a.test/b/c?d", content_type, hints, links, sitemaps);
  links += sitemaps;
  require(links.size() <= kMaxLinkBytes, "the output is bounded");
  std::set<std::string_view> seen;
  for (std::string_view rest = links; !rest.empty();) {
    const std::string_view link = take_line(rest);
    const auto url = parse_by_standard(link, nullptr, scratch);
    require(url && url->text == link, "each line is a canonical URL");
    require(seen.insert(link).second, "no link repeats");
  }
}

}  // namespace bloomfront::fuzzing
