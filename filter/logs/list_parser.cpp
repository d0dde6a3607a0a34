#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "filter/logs/columns.h"
#include "filter/logs/csv.h"
#include "filter/logs/log_parser.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

// Without the marks that spreadsheets and people put around a URL.
std::string_view unwrap(std::string_view line) {
  const char closing = line[0] == '<' ? '>' : line[0];
  const bool wrapped = (closing == '"' || closing == '\'' || closing == '>') && line.size() > 1 &&
                       line.back() == closing;
  return wrapped ? trim_blanks(line.substr(1, line.size() - 2)) : line;
}

class ListParser final : public LogParser {
 public:
  ListParser(const LogOptions& options, const LogSample::Line& header)
      : LogParser(LogFormat::kList, "list of URLs", options),
        header_(header.text),
        header_line_(header.number) {}

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    // Files that were joined repeat their header.
    if (number <= header_line_ || line == header_) return;
    std::string_view url = unwrap(line);
    if (line[0] == '"' && url.find('"') != url.npos && row_.split(line, '\n')) {
      url = batch.keep(row_[0]);
    }
    if (!url.empty()) add(url, {}, number, batch);
  }

  std::string header_;
  std::uint64_t header_line_;
  CsvRow row_;
};

// A line such as "URL" above the first URL. What stands above that is a title.
LogSample::Line find_list_header(const LogSample& sample) {
  LogSample::Line header;
  for (const LogSample::Line& line : sample.lines) {
    const std::string_view text = trim_blanks(line.text);
    if (is_filler(text)) continue;
    if (starts_like_url(unwrap(text))) break;
    const auto spaces = std::count(text.begin(), text.end(), ' ');
    if (text.find_first_of("./") == text.npos) {
      if (spaces < 2 && url_name_rank(text) > 0) header = {text, line.number};
    } else if (spaces == 0) {
      break;  // A host or a path.
    }
  }
  return header;
}

std::string doubt_about_list(const LogSample& sample) {
  for (const char separator : {',', ';'}) {
    std::size_t urls = 0;
    std::size_t separated = 0;
    for (const LogSample::Line& line : sample.lines) {
      if (!starts_like_url(line.text)) continue;
      ++urls;
      separated += line.text.find(separator) != line.text.npos;
    }
    if (urls > 1 && separated == urls) {
      return fmt::format(
          "{}: every line has a \"{}\", which was read as part of its URL; if the file is a table, "
          "give it a header row that calls one column \"url\"",
          sample.file, separator);
    }
  }
  return {};
}

}  // namespace

std::unique_ptr<LogParser> detect_list(const LogSample& sample) {
  const std::string& column = sample.options.column;
  const LogSample::Line header = find_list_header(sample);
  if (!sample.lines.empty() && !column.empty() && column != "1" &&
      plain_name(column) != plain_name(header.text)) {
    throw std::invalid_argument(fmt::format(
        "{} is a list of URLs, with no column \"{}\"; leave out --column, or give --format csv",
        sample.file, column));
  }
  auto parser = std::make_unique<ListParser>(sample.options, header);
  if (!sample.options.format && header.number == 0) parser->set_doubt(doubt_about_list(sample));
  return parser;
}

}  // namespace bloomfront
