#include <fmt/core.h>

#include <algorithm>

#include "filter/logs/csv.h"
#include "filter/logs/log_parser.h"
#include "filter/logs/table_shape.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

struct TableColumns {
  std::size_t url = 0;
  std::optional<std::size_t> time;
  std::optional<std::size_t> time_of_day;  // Where `time` holds the date alone.
};

std::string describe_table(const TableShape& shape, const TableColumns& chosen) {
  std::string text = shape.separator == '\t' ? "TSV"
                     : shape.separator == ','
                         ? "CSV"
                         : fmt::format("table separated by \"{}\"", shape.separator);
  text += ", URLs in column " + column_label(shape.columns, chosen.url);
  if (chosen.time) text += ", times in column " + column_label(shape.columns, *chosen.time);
  if (chosen.time_of_day) text += " and " + column_label(shape.columns, *chosen.time_of_day);
  return text;
}

class TableParser final : public LogParser {
 public:
  TableParser(const TableShape& shape, const TableColumns& columns, const LogOptions& options)
      : LogParser(shape.separator == '\t' ? LogFormat::kTsv : LogFormat::kCsv,
                  describe_table(shape, columns), options),
        separator_(shape.separator),
        first_line_(shape.first_line),
        width_(shape.columns.size()),
        columns_(columns),
        url_name_(shape.columns[columns.url].name) {}

  // Untrimmed, because a leading tab is a separator and a comment may be inside a quoted field.
  void parse(UrlBatch& batch) override {
    for (std::size_t i = 0; i < batch.block.size(); ++i) {
      const std::uint64_t number = batch.block.number(i);
      if (number >= first_line_) parse_line(batch.block.line(i), number, batch);
    }
  }

  void finish(UrlBatch& batch) override {
    while (!held_.empty()) release_held(batch);
  }

 private:
  static constexpr std::size_t kMaxRecord = 1'000'000;

  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    if (!held_.empty()) return continue_record(line, batch);
    if (row_.split(line, separator_) || line.starts_with('#')) return add_row(line, number, batch);
    held_ = line;
    held_line_ = number;
  }

  void continue_record(std::string_view line, UrlBatch& batch) {
    held_.append("\n").append(line);
    // TSV often has no quoting, so a line that makes a row by itself is one.
    const bool is_row = separator_ == '\t' && (row_.split(line, separator_), true) &&
                        row_.fields().size() >= width_ && starts_like_url(row_[columns_.url]);
    if (is_row || held_.size() > kMaxRecord) return release_held(batch);
    if (line.find('"') == line.npos || !row_.split(held_, separator_)) return;
    if (!row_.well_quoted()) return release_held(batch);
    const std::string_view record = batch.keep(held_);
    add_row(record, held_line_, batch);
    held_.clear();
  }

  // The quote that opened the held lines was only a character, so each is a row of its own.
  void release_held(UrlBatch& batch) {
    std::string_view lines = batch.keep(held_, "\n");
    held_.clear();
    const std::uint64_t first = held_line_;
    for (std::uint64_t number = first; !lines.empty(); ++number) {
      const std::string_view line = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(line.size() + 1);
      if (number > first) {
        parse_line(line, number, batch);
      } else {
        row_.split(line, separator_);
        add_row(line, number, batch);
      }
    }
  }

  void add_row(std::string_view record, std::uint64_t number, UrlBatch& batch) {
    std::string_view url = row_[columns_.url];
    if (const std::string_view text = trim_blanks(record); is_filler(text)) {
      // A first cell such as "#N/A" or "#12" makes no comment.
      if (text.starts_with("# ") || !starts_like_url(url)) return;
    }
    if (url.empty()) {
      if (!row_.blank()) batch.bad.push_back({record, number, "the row has no URL in its column"});
      return;
    }
    if (url == url_name_) return;  // Files that were joined repeat their header.
    const std::less<> before;
    if (before(url.data(), record.data()) || !before(url.data(), record.data() + record.size())) {
      url = batch.keep(url);
    }
    std::string_view time = columns_.time ? row_[*columns_.time] : "";
    if (columns_.time_of_day) time = batch.keep(batch.keep(time, " "), row_[*columns_.time_of_day]);
    add(url, time, number, batch);
  }

  char separator_;
  std::uint64_t first_line_;
  std::size_t width_;
  TableColumns columns_;
  std::string url_name_;
  CsvRow row_;
  std::string held_;  // The lines so far of a record with an open quote.
  std::uint64_t held_line_ = 0;
};

std::optional<std::size_t> find_time_of_day(const std::vector<Column>& columns, std::size_t date) {
  if (date + 1 == columns.size() || columns[date].first_value.find(':') != std::string::npos) {
    return std::nullopt;
  }
  const std::size_t colon = columns[date + 1].first_value.find(':');
  return colon == 1 || colon == 2 ? std::optional(date + 1) : std::nullopt;
}

}  // namespace

std::unique_ptr<LogParser> detect_table(const LogSample& sample) {
  const std::optional<LogFormat> told = sample.options.format;
  if (told && told != LogFormat::kCsv && told != LogFormat::kTsv) return nullptr;
  const std::optional<TableShape> shape = find_table_shape(sample);
  if (!shape) return nullptr;
  TableColumns columns{.url = choose_url_column(shape->columns, sample),
                       .time = choose_time_column(shape->columns, sample)};
  if (columns.time) columns.time_of_day = find_time_of_day(shape->columns, *columns.time);
  auto parser = std::make_unique<TableParser>(*shape, columns, sample.options);
  if (shape->could_be_list) {
    parser->set_doubt(fmt::format(
        "{}: each URL was read up to its first \"{}\"; if whole lines are URLs, give --format list",
        sample.file, shape->separator));
  }
  return parser;
}

}  // namespace bloomfront
