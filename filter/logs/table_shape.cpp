#include "filter/logs/table_shape.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "filter/logs/csv.h"
#include "filter/logs/log_time.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

struct SampleRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;
  std::size_t filled = 0;
  bool has_url = false;
  bool quoted = false;
  bool comment = false;
};

std::vector<SampleRow> split_sample(const LogSample& sample, char separator) {
  std::vector<SampleRow> rows;
  CsvRow row;
  for (std::size_t i = 0; i < sample.lines.size(); ++i) {
    const LogSample::Line& line = sample.lines[i];
    std::string record(line.text);
    std::size_t last = i;
    while (!row.split(record, separator) && last + 1 < std::min(sample.lines.size(), i + 20)) {
      record.append("\n").append(sample.lines[++last].text);
    }
    if (row.well_quoted()) {
      i = last;
    } else {
      row.split(line.text, separator);
    }
    if (row.blank()) continue;
    SampleRow& added = rows.emplace_back(SampleRow{.line = line.number});
    added.quoted =
        line.text.starts_with('"') || record.find(std::string{separator, '"'}) != record.npos;
    added.comment = is_filler(trim_blanks(line.text));
    for (const std::string_view cell : row.fields()) {
      added.cells.emplace_back(cell);
      added.filled += !cell.empty();
      added.has_url |= starts_like_url(cell);
    }
  }
  return rows;
}

// The commonest number of cells in a row of data.
std::size_t usual_width(const std::vector<SampleRow>& rows) {
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> counts;
  for (const SampleRow& row : rows) {
    if (row.comment) continue;
    counts[row.cells.size()].first += row.has_url;
    counts[row.cells.size()].second += 1;
  }
  const auto most = std::max_element(counts.begin(), counts.end(), [](auto& left, auto& right) {
    return left.second < right.second;
  });
  return most == counts.end() ? 0 : most->first;
}

struct HeaderRow {
  const SampleRow* row = nullptr;
  int rank = 0;  // Of its best name for a column of URLs.
};

HeaderRow find_header(const std::vector<SampleRow>& rows, std::size_t width, bool surely_table,
                      const LogOptions& options) {
  // Notes above a header may hold a URL or two.
  constexpr int kUrlRowsAbove = 3;
  // One name alone heads a list, whose URLs may hold the separator.
  const std::size_t least_cells = surely_table && width == 1 ? 1 : 2;
  HeaderRow header;
  int url_rows = 0;
  for (const SampleRow& row : rows) {
    if (row.has_url) {
      if (!row.comment && ++url_rows > kUrlRowsAbove) break;
      continue;
    }
    if (row.cells.size() < least_cells || (row.comment && row.cells.size() != width)) continue;
    int rank = 0;
    bool has_values = false;
    for (const std::string& cell : row.cells) {
      const bool wanted = !options.column.empty() && !parse_log_time(cell) && !cell.empty() &&
                          plain_name(cell) == plain_name(options.column);
      rank = std::max(rank, wanted ? kSureUrlName + 1 : url_name_rank(cell));
      has_values |= parse_log_time(cell).has_value();
    }
    const bool is_full = row.filled > 1 && row.cells.size() >= width;
    if (rank < kSureUrlName && (!is_full || url_rows > 0 || has_values)) continue;
    if (rank > header.rank || (header.rank == 0 && !row.comment)) header = {&row, rank};
  }
  return header;
}

struct TableGuess {
  TableShape shape;
  HeaderRow header;
  std::size_t width = 0;
  std::size_t regular_rows = 0;
  // Rows in which a separator cannot be part of the URL, or hardly ever is.
  std::size_t telling_rows = 0;

  [[nodiscard]] bool is_telling() const { return telling_rows * 2 > regular_rows; }
};

TableGuess guess_table(const std::vector<SampleRow>& rows, char separator, bool surely_table,
                       const LogOptions& options) {
  TableGuess guess{.shape = {.separator = separator}, .width = usual_width(rows)};
  guess.header = find_header(rows, guess.width, surely_table, options);
  std::vector<Column>& columns = guess.shape.columns;
  columns.resize(guess.width);
  if (const SampleRow* header = guess.header.row) {
    columns.resize(std::max(guess.width, header->cells.size()));
    for (std::size_t i = 0; i < header->cells.size(); ++i) columns[i].name = header->cells[i];
    guess.shape.first_line = header->line + 1;
  }
  for (const SampleRow& row : rows) {
    if (row.comment) continue;
    if (row.line < guess.shape.first_line) {
      if (!row.has_url || row.filled < guess.header.row->filled) continue;
      guess.shape.first_line = row.line;
    }
    if (&row == guess.header.row) continue;
    for (std::size_t i = 0; i < std::min(row.cells.size(), columns.size()); ++i) {
      columns[i].count(row.cells[i], row.line);
    }
    if (!row.has_url || row.cells.size() != guess.width) continue;
    ++guess.regular_rows;
    const std::string& first = row.cells[0];
    const bool ends_at_site = first.find('/', 8) == first.npos || first.ends_with('/');
    guess.telling_rows += row.quoted || !starts_like_url(first) || separator == '\t' ||
                          (ends_at_site && first.find('?') == first.npos) || row.filled == 1;
  }
  return guess;
}

bool is_convincing(const TableGuess& guess) {
  const bool spaced = guess.shape.separator == ' ';
  if (guess.header.rank >= kSureUrlName && !spaced) return true;
  if (guess.width < 2 || (guess.regular_rows == 0 && (guess.header.rank == 0 || spaced))) {
    return false;
  }
  if (guess.header.row != nullptr && !spaced) return true;
  const auto holds_values = [](const Column& column) {
    return column.filled > 0 &&
           std::max({column.recent, column.statuses, column.urls}) * 10 >= column.filled * 9;
  };
  const std::vector<Column>& columns = guess.shape.columns;
  return guess.is_telling() || std::any_of(columns.begin() + 1, columns.end(), holds_values);
}

bool starts_with_excels_separator(const LogSample& sample) {
  return sample.lines[0].text.size() == 5 && sample.lines[0].text.starts_with("sep=");
}

std::string separators_to_try(const LogSample& sample) {
  if (sample.options.format == LogFormat::kTsv) return "\t";
  if (starts_with_excels_separator(sample)) return {sample.lines[0].text.back()};
  return sample.options.format ? ",;|" : "\t;,| ";
}

}  // namespace

std::optional<TableShape> find_table_shape(const LogSample& sample) {
  if (sample.lines.empty()) return std::nullopt;
  const std::string separators = separators_to_try(sample);
  const bool told = sample.options.format || separators.size() == 1;
  const bool numbered = !sample.options.column.empty();
  std::optional<TableShape> best;
  std::tuple<bool, int, bool, std::size_t> best_score;
  for (const char separator : separators) {
    const auto splits = [&](auto& line) { return line.text.find(separator) != line.text.npos; };
    if (!told && std::none_of(sample.lines.begin(), sample.lines.end(), splits)) continue;
    const std::vector<SampleRow> rows = split_sample(sample, separator);
    TableGuess guess = guess_table(rows, separator, told, sample.options);
    const bool convincing = is_convincing(guess);
    if (guess.width == 0 || !(convincing || told || (numbered && guess.width > 1))) continue;
    // Spaces also stand inside times and titles, so they count only when nothing else fits.
    if (separator == ' ' && best) continue;
    const std::tuple score{convincing, guess.header.rank, guess.width > 1, guess.regular_rows};
    if (!best || score > best_score) {
      guess.shape.could_be_list = !told && !numbered && separator != ' ' &&
                                  guess.header.row == nullptr && !guess.is_telling();
      best = std::move(guess.shape);
      best_score = score;
    }
  }
  if (best && starts_with_excels_separator(sample)) {
    best->first_line = std::max(best->first_line, sample.lines[0].number + 1);
  }
  return best;
}

}  // namespace bloomfront
