#include "filter/logs/columns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "filter/logs/log_time.h"

namespace bloomfront {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_any(std::string_view name, Words words) {
  return std::find(words.begin(), words.end(), name) != words.end();
}

bool has_any(std::string_view name, Words words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return name.find(word) != name.npos; });
}

// Such a column holds URLs too, but not the ones that the file is about.
bool names_another_page(std::string_view name) {
  const std::string plain = plain_name(name);
  return has_any(plain, {"refer", "parent", "redirect", "canonical"}) ||
         is_any(plain, {"ref", "refurl", "via"});
}

int time_name_rank(std::string_view name) {
  const std::string plain = plain_name(name);
  if (is_any(plain, {"time", "timestamp", "ts", "datetime", "date"})) return 2;
  return has_any(plain, {"time", "date", "stamp", "epoch"}) || plain.ends_with("edat") ? 1 : 0;
}

std::string list_columns(const std::vector<Column>& columns, const std::vector<std::size_t>& some) {
  std::string list;
  for (const std::size_t index : some) {
    list.append(list.empty() ? "" : ", ").append(column_label(columns, index));
  }
  return list;
}

std::size_t find_column(const std::vector<Column>& columns, const std::string& wanted,
                        std::string_view flag, const LogSample& sample) {
  std::vector<std::size_t> all;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name == wanted) return i;
    all.push_back(i);
  }
  for (const std::size_t i : all) {
    if (!plain_name(wanted).empty() && plain_name(columns[i].name) == plain_name(wanted)) return i;
  }
  std::size_t number = 0;
  if (absl::SimpleAtoi(wanted, &number) && number >= 1 && number <= columns.size()) {
    return number - 1;
  }
  throw std::invalid_argument(fmt::format("{} has no column \"{}\"; give {} one of {}", sample.file,
                                          wanted, flag, list_columns(columns, all)));
}

// 0 for a column that is out of the question.
int url_column_score(const Column& column) {
  const int rank = url_name_rank(column.name.substr(column.name.rfind('.') + 1));
  if (names_another_page(column.name)) return column.urls > 0 ? 1 : 0;
  if (column.urls == 0 && rank < kSureUrlName) return rank > 0 && !column.nested ? 2 : 0;
  return 3 + rank + (column.nested ? 0 : kSureUrlName + 1);
}

void require_readable_times(const Column& column, const LogSample& sample) {
  double days = 0;
  const bool is_serial_date =
      absl::SimpleAtod(column.first_value, &days) && days > 36'526 && days < 54'789;  // To 2050.
  if (column.filled > 0 && (column.times == 0 || is_serial_date)) {
    throw std::invalid_argument(fmt::format(
        "{}:{}: the time \"{}\" has no one sure reading; write times like 2024-03-05T10:00:00Z or "
        "as Unix seconds, or name another column with --time-column",
        sample.file, column.first_line, column.first_value));
  }
}

}  // namespace

void Column::count(std::string_view value, std::uint64_t line) {
  if (value.empty()) return;
  if (filled++ == 0) {
    first_value = value;
    first_line = line;
  }
  if (starts_like_url(value)) {
    ++urls;
  } else if (const std::optional<LogTime> time = parse_log_time(value)) {
    using std::chrono::years;
    ++times;
    recent += time->time_since_epoch() > years(20) && time->time_since_epoch() < years(130);
    statuses += value.size() == 3 && value >= "100" && value < "600" && value[1] >= '0';
  }
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) plain += absl::ascii_tolower(c);
  }
  return plain;
}

int url_name_rank(std::string_view name) {
  const std::string plain = plain_name(name);
  if (is_any(plain, {"url", "uri", "urls"})) return kSureUrlName;
  if (names_another_page(name) || name.find('/') != name.npos) return 0;
  if (plain.starts_with("url") || plain.ends_with("url") || plain.ends_with("urls") ||
      plain.ends_with("uri")) {
    return 2;
  }
  return is_any(plain, {"address", "link", "links", "href", "loc", "page", "pages", "path", "seed",
                        "seeds", "site", "sites", "target", "website", "websites"});
}

std::size_t choose_url_column(const std::vector<Column>& columns, const LogSample& sample) {
  if (!sample.options.column.empty()) {
    return find_column(columns, sample.options.column, "--column", sample);
  }
  std::pair<int, std::size_t> best_score{0, 0};
  std::vector<std::size_t> best;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    // Between columns without names, a referrer is the one that is often missing.
    const std::pair score{url_column_score(columns[i]),
                          columns[i].name.empty() ? columns[i].urls : 0};
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(i);
    best_score = std::max(best_score, score);
  }
  if (best.size() == 1 && best_score.first != 1) return best[0];
  if (best_score.first <= 1) {
    throw std::invalid_argument(fmt::format(
        "{}: no column holds the URLs for certain; call it \"url\", or name it with --column",
        sample.file));
  }
  throw std::invalid_argument(fmt::format(
      "{}: the URLs may be in any of the columns {}; call one \"url\", or name it with --column",
      sample.file, list_columns(columns, best)));
}

std::optional<std::size_t> choose_time_column(const std::vector<Column>& columns,
                                              const LogSample& sample) {
  std::optional<std::size_t> best;
  if (!sample.options.time_column.empty()) {
    best = find_column(columns, sample.options.time_column, "--time-column", sample);
  } else {
    int best_score = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const int rank = time_name_rank(columns[i].name);
      const bool holds_times = columns[i].recent * 2 > columns[i].filled;
      // "response_time" is no date, however it is named.
      const bool is_duration = rank < 2 && columns[i].times > 0;
      const int score = holds_times ? 3 + rank : is_duration ? 0 : rank;
      if (score > best_score) best = i;
      best_score = std::max(best_score, score);
    }
  }
  if (!sample.options.read_times) return std::nullopt;
  if (best) require_readable_times(columns[*best], sample);
  return best;
}

std::string column_label(const std::vector<Column>& columns, std::size_t index) {
  const std::string& name = columns[index].name;
  return name.empty() ? std::to_string(index + 1) : fmt::format("{} ({})", index + 1, name);
}

}  // namespace bloomfront
