// The logs and indexes of crawlers and proxies, whose fields stand in fixed places.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <stdexcept>

#include "filter/logs/json_line.h"
#include "filter/logs/log_parser.h"
#include "filter/logs/log_time.h"

namespace bloomfront {
namespace {

// Cuts the next word from `line`. A run of separators counts as one.
std::string_view take_word(std::string_view& line, char separator = ' ') {
  line.remove_prefix(std::min(line.find_first_not_of(separator), line.size()));
  const std::string_view word = line.substr(0, line.find(separator));
  line.remove_prefix(word.size());
  return word;
}

bool is_digits(std::string_view word) {
  return !word.empty() && std::all_of(word.begin(), word.end(), absl::ascii_isdigit);
}

// Which words of a line, counted from 0, are its time and its URL.
struct WordPlaces {
  std::size_t time = 0;
  std::size_t url = 0;
  char separator = ' ';
  bool url_is_last = false;
};

class WordParser final : public LogParser {
 public:
  WordParser(LogFormat format, std::string description, WordPlaces places,
             const LogOptions& options)
      : LogParser(format, std::move(description), options), places_(places) {}

  static bool is_cdx_legend(std::string_view line) {
    return line.size() > 5 && line.starts_with("CDX") && absl::ascii_isalpha(line[4]) &&
           line[3] == line[5] && !absl::ascii_isalnum(line[3]);
  }

  static WordPlaces read_cdx_legend(std::string_view legend) {
    const std::size_t url = legend.find('a', 4);
    if (url == legend.npos) throw std::runtime_error("the CDX legend has no field \"a\" for URLs");
    const std::size_t time = std::min(legend.find('b', 4), legend.size() + 1);
    return {(time - 4) / 2, (url - 4) / 2, legend[3], url + 1 == legend.size()};
  }

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    // Indexes that were joined may each have their own.
    if (format() == LogFormat::kCdx && is_cdx_legend(line.substr(line[0] != 'C'))) {
      places_ = read_cdx_legend(line.substr(line[0] != 'C'));
      return;
    }
    std::string_view rest = line;
    std::string_view time;
    std::string_view url;
    for (std::size_t place = 0; place <= std::max(places_.time, places_.url); ++place) {
      const std::string_view word = take_word(rest, places_.separator);
      if (place == places_.time) time = word;
      if (place == places_.url) url = word;
    }
    // Fields follow the URL, so a line that ends with it may have lost part of it.
    const bool is_cut = rest.empty() && !places_.url_is_last;
    if (url.empty() || is_cut) return batch.bad.push_back({line, number, "the line is cut short"});
    if (format() == LogFormat::kSquid && url.ends_with('?') && doubt().empty()) {
      set_doubt(
          "Squid left the queries out of this log, so distinct URLs count as repeats; "
          "\"strip_query_terms off\" keeps them");
    }
    add(url, time, number, batch);
  }

  WordPlaces places_;
};

class CdxjParser final : public LogParser {
 public:
  explicit CdxjParser(const LogOptions& options)
      : LogParser(LogFormat::kCdxj, "CDXJ index", options) {}

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    if (line[0] == '!' || line[0] == '@') return;  // Metadata.
    std::string_view rest = line;
    take_word(rest);
    const std::string_view time = take_word(rest);
    std::string_view url;
    if (!json_.find(rest, {&url_field_, 1}, {&url, 1}) || url.empty()) {
      return batch.bad.push_back({line, number, "the line has no JSON with a url"});
    }
    add(batch.keep(url), time, number, batch);
  }

  JsonLine json_;
  JsonPath url_field_{"url"};
};

// Where "Crawled (200) <GET " ends, or npos.
std::size_t find_crawled(std::string_view line) {
  constexpr std::string_view kMark = "Crawled (";
  const std::size_t at = line.find(kMark);
  if (at == line.npos) return at;
  const std::string_view rest = line.substr(at + kMark.size());
  if (rest.size() < 6 || !is_digits(rest.substr(0, 3)) || rest.substr(3, 3) != ") <") {
    return line.npos;
  }
  return std::min(line.find(' ', at + kMark.size() + 6), line.size() - 1) + 1;
}

class ScrapyParser final : public LogParser {
 public:
  explicit ScrapyParser(const LogOptions& options)
      : LogParser(LogFormat::kScrapy, "Scrapy log", options) {}

  void finish(UrlBatch& /*batch*/) override {
    if (!crawled_) set_doubt("Scrapy logs the pages that it crawls only with LOG_LEVEL=DEBUG");
  }

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    const std::size_t begin = find_crawled(line);
    if (begin == line.npos) return;
    crawled_ = true;
    const std::size_t end = line.find('>', begin);
    if (end == line.npos) return batch.bad.push_back({line, number, "the line is cut short"});
    const std::string_view stamp = line.substr(line[0] == '[');
    const std::string_view time = stamp.substr(0, stamp.find_first_not_of("0123456789-+:.,/TZ "));
    add(line.substr(begin, end - begin), time.substr(0, time.find_last_of("0123456789Z") + 1),
        number, batch);
  }

  bool crawled_ = false;
};

bool fits_heritrix(std::string_view line) {
  const std::string_view time = take_word(line);
  const std::string_view status = take_word(line);
  const std::string_view size = take_word(line);
  return time.size() >= 17 && is_digits(status.substr(status.starts_with('-'))) &&
         (size == "-" || is_digits(size)) && take_word(line).find(':') != line.npos &&
         parse_log_time(time);
}

bool fits_squid(std::string_view line) {
  const std::string_view time = take_word(line);
  if (!is_digits(take_word(line)) || time.find('.') == time.npos) return false;
  take_word(line);
  return take_word(line).find('/') != line.npos && is_digits(take_word(line)) &&
         parse_log_time(time);
}

// The word after a sort key and a time; empty if the line does not start so.
std::string_view after_index_key(std::string_view line) {
  take_word(line);
  const std::string_view time = take_word(line);
  return time.size() >= 14 && parse_log_time(time) ? take_word(line) : "";
}

bool fits_cdxj(std::string_view line) { return after_index_key(line).starts_with('{'); }

bool fits_cdx(std::string_view line) {
  return after_index_key(line).find(':') != line.npos &&
         std::count(line.begin(), line.end(), ' ') >= 4;
}

bool starts_with_cdx_legend(const LogSample& sample) {
  if (sample.options.format || sample.lines.empty()) return false;
  const std::string_view first = sample.lines[0].text;
  return WordParser::is_cdx_legend(first.substr(first[0] != 'C'));
}

// Most lines of a Scrapy log are about other things, so one line decides.
bool is_scrapy_log(const LogSample& sample) {
  if (sample.options.format) return sample.options.format == LogFormat::kScrapy;
  return std::any_of(sample.lines.begin(), sample.lines.end(), [](const LogSample::Line& line) {
    return !starts_like_url(line.text) && !line.text.starts_with('#') &&
           (find_crawled(line.text) != line.text.npos ||
            line.text.find(" [scrapy.") != line.text.npos);
  });
}

}  // namespace

std::unique_ptr<LogParser> detect_crawler_log(const LogSample& sample) {
  const auto words = [&](LogFormat format, const char* description, WordPlaces places) {
    return std::make_unique<WordParser>(format, description, places, sample.options);
  };
  if (sample_is(sample, LogFormat::kHeritrix, fits_heritrix)) {
    return words(LogFormat::kHeritrix, "Heritrix crawl.log", {.time = 0, .url = 3});
  }
  if (sample_is(sample, LogFormat::kSquid, fits_squid)) {
    return words(LogFormat::kSquid, "Squid access log", {.time = 0, .url = 6});
  }
  if (sample_is(sample, LogFormat::kCdxj, fits_cdxj)) {
    return std::make_unique<CdxjParser>(sample.options);
  }
  if (starts_with_cdx_legend(sample) || sample_is(sample, LogFormat::kCdx, fits_cdx)) {
    return words(LogFormat::kCdx, "CDX index", {.time = 1, .url = 2});
  }
  if (is_scrapy_log(sample)) return std::make_unique<ScrapyParser>(sample.options);
  return nullptr;
}

}  // namespace bloomfront
