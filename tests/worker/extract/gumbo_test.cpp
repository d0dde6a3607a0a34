// The extractor beside gumbo, an HTML5 parser that builds the whole tree.
#include <gtest/gtest.h>
#include <gumbo.h>

#include <random>
#include <regex>
#include <set>

#include "filter/url/standard_parser.h"
#include "tests/support/files.h"
#include "tests/worker/extract/extraction.h"
#include "worker/extract/html_scanner.h"

namespace bloomfront::testing {
namespace {

constexpr std::string_view kPage = "http://example.org/a/b/c/d/e/page";

struct TreeLinks {
  Urls links;
  std::optional<std::string> base;
};

void collect_links(const GumboNode& node, TreeLinks& found) {
  if (node.type != GUMBO_NODE_ELEMENT && node.type != GUMBO_NODE_TEMPLATE) return;
  const GumboElement& element = node.v.element;
  const auto value = [&](const char* name) -> const char* {
    const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, name);
    return attribute != nullptr ? attribute->value : nullptr;
  };
  const GumboTag tag = element.tag;
  const bool frame = tag == GUMBO_TAG_FRAME || tag == GUMBO_TAG_IFRAME;
  if (const char* link = value(frame ? "src" : "href")) {
    if (frame ? *link != '\0' : tag == GUMBO_TAG_A || tag == GUMBO_TAG_AREA)
      found.links.emplace_back(link);
    if (tag == GUMBO_TAG_BASE && !found.base) found.base = link;
  }
  if (tag == GUMBO_TAG_META && value("http-equiv") != nullptr && value("content") != nullptr &&
      ascii::same_letters(value("http-equiv"), "refresh")) {
    static const std::regex refresh(R"(\d+; *url='?([^']*)'?)", std::regex::icase);
    if (std::cmatch match; std::regex_match(value("content"), match, refresh))
      found.links.push_back(match[1]);
  }
  for (unsigned i = 0; i < element.children.length; ++i) {
    collect_links(*static_cast<const GumboNode*>(element.children.data[i]), found);
  }
}

// Sets, because gumbo repeats an unclosed <a>. Both leave out the page itself.
std::set<std::string> gumbo_links(std::string_view html) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  GumboOutput* tree = gumbo_parse_with_options(&options, html.data(), html.size());
  TreeLinks found;
  collect_links(*tree->root, found);
  gumbo_destroy_output(&options, tree);

  std::string unused, base_text, scratch, lines;
  const UrlView page = parse_url(kPage, unused).value();
  const UrlView base = parse_by_standard(found.base.value_or(""), &page, base_text).value_or(page);
  for (const std::string& link : found.links) {
    const auto url = parse_by_standard(link, &base, scratch);
    if (url && url->text != kPage) lines.append(url->text).append("\n");
  }
  const Urls urls = urls_in(lines);
  return {urls.begin(), urls.end()};
}

std::set<std::string> our_links(std::string_view html) {
  Urls urls = extraction(html, "text/html; charset=utf-8", {.obey_nofollow = false}, kPage).links;
  std::erase(urls, kPage.substr(kSite.size()));
  return {urls.begin(), urls.end()};
}

class GumboOnManual : public ::testing::TestWithParam<std::string> {};

TEST_P(GumboOnManual, AgreesOnEveryPage) {
  const std::filesystem::path folder = "/usr/share/doc/" + GetParam();
  ASSERT_TRUE(exists(folder)) << "install the package that holds " << folder;
  std::size_t pages = 0;
  std::size_t links = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() != ".html" || !file.is_regular_file()) continue;
    const std::string html = read_file(file.path());
    const auto expected = gumbo_links(html);
    EXPECT_EQ(our_links(html), expected) << file.path();
    ++pages;
    links += expected.size();
  }
  std::cout << folder << ": " << pages << " pages, " << links << " links\n";
  EXPECT_GT(links, pages);
}

INSTANTIATE_TEST_SUITE_P(Small, GumboOnManual, ::testing::Values("postgresql-doc-15/html"));
// These take minutes, and the packages of scripts/bench: use --gtest_also_run_disabled_tests.
INSTANTIATE_TEST_SUITE_P(DISABLED_Large, GumboOnManual,
                         ::testing::Values("python3.11-doc/html", "openjdk-17-doc/api",
                                           "rust-doc/html"));

std::string tag_soup(std::mt19937& random) {
  static const std::vector<std::string> pieces = {
      "<a href=\"",
      "<a href='",
      "<a href=",
      "<A\nHREF = ",
      "<a class=\"c\" href=\"",
      "<a class=\"",
      "\" href=\"",
      "<area href=",
      "<iframe src=",
      "</iframe>",
      "<base href=b/>",
      "<div ",
      "<p title=\"",
      "<p title='",
      "</p ",
      "\">",
      "\">",
      "'>",
      ">",
      ">",
      "\"",
      "'",
      "=",
      " ",
      "/",
      "<",
      "</",
      "<!--",
      "-->",
      "--!>",
      "-",
      "<!",
      "<?",
      "<script>",
      "</script>",
      "<script ",
      "<style>",
      "</style>",
      "<textarea>",
      "</textarea>",
      "<title>",
      "</title>",
      "<xmp>",
      "</xmp>",
      "<noembed>",
      "</noembed>",
      "<noscript>",
      "<![CDATA[",
      "]]>",
      "&amp;",
      "&copy",
      "&#38",
      "&#x",
      "&lt",
      ";",
      "#",
      "?",
      "é",
      "../",
      "<span class=\"long enough to cross from one block to the next\">text</span>"};
  std::string html = "<body>";
  for (auto count = random() % 40; count > 0; --count) {
    html += pieces[random() % pieces.size()];
    if (random() % 3 == 0) html += "n" + std::to_string(count);
  }
  return html;
}

TEST(Gumbo, AgreesOnRandomTagSoup) {
  std::mt19937 random(3);
  std::size_t links = 0;
  for (int i = 0; i < 30'000; ++i) {
    const std::string html = tag_soup(random);
    const auto expected = gumbo_links(html);
    ASSERT_EQ(our_links(html), expected) << html;
    links += expected.size();
  }
  EXPECT_GT(links, 10'000U);
}

TEST(Gumbo, AgreesOnEveryNamedCharacterReference) {
  const std::string table = read_file(source_path("worker/extract/entity_table.inc"));
  const std::regex entry(R"((\w+)[;?][0-9A-F])");
  int names = 0;
  for (std::sregex_iterator at(table.begin(), table.end(), entry), end; at != end; ++at, ++names) {
    const std::string html = "<a href='x&" + at->str(1) + ";x'><a href='y&" + at->str(1) + "'>";
    EXPECT_EQ(our_links(html), gumbo_links(html)) << html;
  }
  EXPECT_EQ(names, 2125);
}

TEST(TagSkimmer, PortableCodeGivesTheSameResults) {
  std::mt19937 random(4);
  for (int i = 0; i < 20'000; ++i) {
    const std::string html = tag_soup(random) + ">";
    const std::size_t from = random() % html.size();
    Skimmed fastest{};
    Skimmed portable{};
    fastest_skimmer()(html, from, fastest);
    portable_skimmer()(html, from, portable);
    ASSERT_EQ(fastest.end, portable.end) << html;
    ASSERT_EQ(fastest.anchor_count, portable.anchor_count) << html;
    ASSERT_EQ(fastest.anchors, portable.anchors) << html;
  }
}

}  // namespace
}  // namespace bloomfront::testing
