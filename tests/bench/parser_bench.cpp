// parser_bench urls | pages [FOLDER]: times the URL parser or the link extractor beside a peer, and
// prints one JSON object a line.
#include <curl/curl.h>
#include <gumbo.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

#include "filter/url/dedup_key.h"
#include "tests/support/files.h"
#include "worker/extract/link_extractor.h"

namespace bloomfront {
namespace {

using Texts = std::vector<std::string>;

// Seconds for one call of `work` on each text, at best. `work` returns something that it computed.
template <typename Work>
double best_seconds(const Texts& texts, int passes, Work work) {
  double best = 1e9;
  for (int pass = 0; pass < passes; ++pass) {
    std::size_t sum = 0;
    const auto start = std::chrono::steady_clock::now();
    for (const std::string& text : texts) sum += work(text);
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (sum == 0) throw std::runtime_error("the work had no result");
  }
  return best;
}

// Of varied lengths and shapes, so that branches are as hard to predict as on real links.
Texts generated_urls(const std::string& host, const std::string& letter, std::size_t path_bytes) {
  std::mt19937 random(1);
  Texts urls;
  while (urls.size() < 2'000'000 / (path_bytes + 30)) {
    std::string url = (random() % 4 == 0 ? "http://" : "https://") + host;
    if (host.empty() || host.ends_with('-'))
      url += "www.site" + std::to_string(random() % 100'000) + (random() % 3 == 0 ? ".de" : ".com");
    const std::size_t size = url.size() + path_bytes / 2 + random() % path_bytes;
    for (url += '/'; url.size() < size;) url += random() % 8 == 0 ? "/" : letter;
    urls.push_back(url + (random() % 5 == 0 ? "?page=2&sort=new" : ""));
  }
  return urls;
}

void time_urls(const char* work, const Texts& urls) {
  std::string scratch, key_scratch;
  const KeyRules rules;
  const double ours = best_seconds(urls, 9, [&](const std::string& text) {
    return dedup_key(parse_url(text, scratch).value(), rules, key_scratch).size();
  });
  CURLU* handle = curl_url();
  const double peer = best_seconds(urls, 2, [&](const std::string& text) {
    return curl_url_set(handle, CURLUPART_URL, text.c_str(), CURLU_URLENCODE) == CURLUE_OK;
  });
  curl_url_cleanup(handle);
  std::printf(R"({"work": "%s", "ns": %.1f, "peer_ns": %.1f})"
              "\n",
              work, ours * 1e9 / urls.size(), peer * 1e9 / urls.size());
}

void time_pages(const std::string& work, const Texts& pages, const char* type = "text/html") {
  LinkExtractor extractor;
  std::string links, sitemaps;
  const double ours = best_seconds(pages, 7, [&](const std::string& page) {
    links.clear();
    extractor.extract(page, "http://127.0.0.1:8080/api/java.base/java/util/page.html", type, {},
                      links, sitemaps);
    return links.size();
  });
  double bytes = 0;
  for (const std::string& page : pages) bytes += page.size();

  // Gumbo is slow enough that a sample tells its rate.
  Texts sample;
  double sample_bytes = 0;
  for (std::size_t i = 0; i < pages.size(); i += 25) {
    sample_bytes += sample.emplace_back(pages[i], 0, 1 << 20).size();
  }
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const double peer = best_seconds(sample, 1, [&](const std::string& page) {
    gumbo_destroy_output(&options, gumbo_parse_with_options(&options, page.data(), page.size()));
    return 1;
  });
  std::printf(R"({"work": "%s", "us_a_page": %.1f, "mb_s": %.0f, "peer_mb_s": %.1f})"
              "\n",
              work.c_str(), ours * 1e6 / pages.size(), bytes / ours / 1e6,
              sample_bytes / peer / 1e6);
}

// Every few pages of a manual, up to about a thousand.
Texts sampled_pages(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() == ".html") paths.push_back(file.path());
  }
  std::sort(paths.begin(), paths.end());
  Texts pages;
  for (std::size_t i = 0; i < paths.size(); i += paths.size() / 1200 + 1)
    pages.push_back(testing::read_file(paths[i]));
  return pages;
}

std::string numbered(int count, const std::string& before, const std::string& after) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
  return text;
}

void run(std::string_view subject, const char* folder) {
  if (subject == "urls") {
    time_urls("canonical, 60 bytes", generated_urls("", "a", 32));
    time_urls("on an address and port", generated_urls("127.0.0.1:8080", "a", 32));
    time_urls("canonical, 1,000 bytes", generated_urls("", "a", 1000));
    time_urls("percent-encoded, 130 bytes", generated_urls("", "%E6%97%A5", 100));
    time_urls("upper-case host", generated_urls("Example.org", "a", 32));
    time_urls("non-ASCII path", generated_urls("", "日", 32));
    time_urls("a new non-ASCII host, which the peer leaves unconverted",
              generated_urls("bücher-", "a", 32));
  } else if (folder != nullptr) {
    time_pages(folder, sampled_pages(folder));
  } else {
    time_pages("100,000 links",
               {numbered(100'000, "<li><a href=\"item/", ".html\">an item</a>\n")});
    time_pages("a million links", {numbered(1'000'000, "<li><a href=\"/", "\">an item</a>\n")});
    time_pages("100,000 non-ASCII links",
               {numbered(100'000, "<li><a href=\"/日本語/", "?a&amp;b\">項目</a>\n")});
    time_pages("10 MB of markup", {numbered(150'000, "<p><span class=\"line\" id=\"n",
                                            "\">some <b>source</b> text</span></p>") +
                                   "<a href=a>"});
    time_pages("sitemap of 50,000 URLs",
               {"<urlset>" +
                numbered(50'000, "<url><loc>https://a.test/item/",
                         "</loc><lastmod>2020-01-02</lastmod></url>\n") +
                "</urlset>"},
               "text/xml");
  }
}

}  // namespace
}  // namespace bloomfront

int main(int argc, char** argv) try {
  bloomfront::run(argc > 1 ? argv[1] : "urls", argc > 2 ? argv[2] : nullptr);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
