#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "filter/logs/columns.h"
#include "filter/logs/json_line.h"
#include "filter/logs/log_parser.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

// An array with one object a line, as Scrapy exports, differs from JSON Lines only in these marks.
std::string_view without_array_marks(std::string_view line) {
  line = trim_blanks(line);
  if (line == "[" || line == "]") return {};
  return line.ends_with(',') ? line.substr(0, line.size() - 1) : line;
}

class JsonLinesParser final : public LogParser {
 public:
  // `fields` holds the path of the URL, and that of the time if there is one.
  JsonLinesParser(std::vector<JsonPath> fields, std::string description, const LogOptions& options)
      : LogParser(LogFormat::kJsonLines, std::move(description), options),
        fields_(std::move(fields)) {}

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    const std::string_view record = without_array_marks(line);
    if (record.empty() || record.starts_with("//")) return;
    std::array<std::string_view, 2> values;
    if (!json_.find(record, fields_, values)) {
      return batch.bad.push_back({line, number, "the line is not one valid JSON object"});
    }
    const auto [url, time] = values;
    if (url.empty()) return batch.bad.push_back({line, number, "the line has no URL in its field"});
    add(batch.keep(url), time, number, batch);
  }

  std::vector<JsonPath> fields_;
  JsonLine json_;
};

// The fields of a sample's objects, as the columns of a table.
class JsonFields {
 public:
  explicit JsonFields(const LogSample& sample) {
    JsonLine json;
    for (const LogSample::Line& line : sample.lines) {
      json.for_each(without_array_marks(line.text),
                    [&](const JsonPath& path, std::string_view value) {
                      if (Column* column = column_for(path)) column->count(value, line.number);
                    });
    }
  }

  std::vector<Column> columns;
  std::vector<JsonPath> paths;

 private:
  static constexpr std::size_t kMaxFields = 1000;

  Column* column_for(const JsonPath& path) {
    std::string name;
    for (const std::string& key : path) name.append(name.empty() ? "" : ".").append(key);
    for (Column& column : columns) {
      if (absl::EqualsIgnoreCase(column.name, name)) return &column;
    }
    if (columns.size() == kMaxFields) return nullptr;
    paths.push_back(path);
    return &columns.emplace_back(Column{.name = name, .nested = path.size() > 1});
  }
};

bool opens_json_value(std::string_view line) {
  if (line.starts_with('{')) return trim_blanks(line.substr(1)).starts_with('"');
  return line.starts_with("\"http") && line.find(":\\/\\/") != line.npos && line.ends_with('"');
}

void refuse_json_document(const LogSample& sample) {
  if (sample.options.format || sample.lines.empty()) return;
  const std::string_view first = trim_blanks(sample.lines[0].text);
  const std::string_view inside = trim_blanks(first.substr(std::min<std::size_t>(first.size(), 1)));
  const bool alone = sample.lines.size() == 1;
  if (first == "[" && !alone) {
    const std::string_view second = without_array_marks(sample.lines[1].text);
    if (opens_json_value(second) && second.ends_with('}')) return;
  }
  if (first == "[" || first == "{" ||
      (first.starts_with('[') && (alone || !first.ends_with(']')) &&
       (inside.starts_with('{') || inside.starts_with('"')))) {
    throw std::runtime_error(sample.file +
                             " is JSON that spans lines or is one array, not JSON Lines; pipe it "
                             "through jq -c '.[]' for an array, or else jq -c .");
  }
}

}  // namespace

std::unique_ptr<LogParser> detect_json_lines(const LogSample& sample) {
  refuse_json_document(sample);
  if (!sample_is(sample, LogFormat::kJsonLines, opens_json_value)) return nullptr;
  const JsonFields fields(sample);
  if (fields.columns.empty()) {
    return std::make_unique<JsonLinesParser>(std::vector<JsonPath>(1), "JSON Lines",
                                             sample.options);
  }
  const std::size_t url = choose_url_column(fields.columns, sample);
  std::string description = "JSON Lines, URLs in \"" + fields.columns[url].name + '"';
  std::vector<JsonPath> paths{fields.paths[url]};
  if (const std::optional<std::size_t> time = choose_time_column(fields.columns, sample)) {
    description += ", times in \"" + fields.columns[*time].name + '"';
    paths.push_back(fields.paths[*time]);
  }
  return std::make_unique<JsonLinesParser>(paths, description, sample.options);
}

}  // namespace bloomfront
