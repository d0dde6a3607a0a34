#include "filter/logs/log_time.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace bloomfront {
namespace {

namespace chrono = std::chrono;

// absl::ParseTime would have to try a format for each spelling, on every line.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : text_(text) {}

  [[nodiscard]] bool done() const { return text_.empty(); }
  [[nodiscard]] char next() const { return done() ? '\0' : text_[0]; }
  bool skip(std::string_view any_of) {
    const std::size_t count = std::min(text_.find_first_not_of(any_of), text_.size());
    text_.remove_prefix(count);
    return count > 0;
  }
  // -1 if no digit is next.
  int number(std::size_t max_digits) {
    int value = -1;
    for (; max_digits > 0 && absl::ascii_isdigit(next()); --max_digits, text_.remove_prefix(1)) {
      value = std::max(value, 0) * 10 + (next() - '0');
    }
    return value;
  }
  int milliseconds() {
    int value = 0;
    for (int scale = 100; absl::ascii_isdigit(next()); scale /= 10) value += number(1) * scale;
    return value;
  }
  // The first three letters of the next word, in lower case.
  std::string word() {
    std::string letters;
    for (; absl::ascii_isalpha(next()); text_.remove_prefix(1)) {
      if (letters.size() < 3) letters += absl::ascii_tolower(next());
    }
    return letters;
  }

 private:
  std::string_view text_;
};

int month_number(std::string_view word) {
  const std::size_t at = std::string_view("janfebmaraprmayjunjulaugsepoctnovdec").find(word);
  return word.size() == 3 && at != word.npos && at % 3 == 0 ? static_cast<int>(at / 3 + 1) : -1;
}

std::optional<LogTime> midnight(int year, int month, int day) {
  if (year < 1970 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const chrono::year_month_day date = chrono::year(year) / month / day;
  return date.ok() ? std::optional<LogTime>(chrono::sys_days(date)) : std::nullopt;
}

std::optional<LogTime> scan_date(TimeScanner& in) {
  constexpr std::string_view kGaps = " ,./-";
  int month = -1;
  // A weekday, a month, or one and then the other.
  for (int words = 0; words < 2 && month < 0 && absl::ascii_isalpha(in.next()); ++words) {
    month = month_number(in.word());
    in.skip(kGaps);
  }
  const int first = in.number(4);
  const bool dotted = in.next() == '.';
  in.skip(kGaps);
  if (month > 0) return midnight(in.number(4), month, first);
  const bool named = absl::ascii_isalpha(in.next());
  month = named ? month_number(in.word()) : in.number(2);
  in.skip(kGaps);
  if (first > 31) return midnight(first, month, in.number(2));
  return named || dotted ? midnight(in.number(4), month, first) : std::nullopt;
}

std::optional<chrono::milliseconds> scan_time_of_day(TimeScanner& in) {
  int hour = in.number(2);
  in.skip(":");
  const int minute = in.number(2);
  in.skip(":");
  const int second = std::max(in.number(2), 0);
  in.skip(".,");
  const int millisecond = in.milliseconds();
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second > 60) return std::nullopt;
  int east = 0;
  while (in.skip(" "), absl::ascii_isalpha(in.next())) {
    const std::string word = in.word();
    if (word == "am" || word == "pm") {
      hour = hour % 12 + (word == "pm" ? 12 : 0);
    } else if (word != "z" && word != "utc" && word != "gmt") {
      return std::nullopt;
    }
  }
  if (const char sign = in.next(); in.skip("+-")) {
    east = in.number(2) * 60;
    if (east < 0) return std::nullopt;
    in.skip(":");
    east = (east + std::max(in.number(2), 0)) * (sign == '-' ? -1 : 1);
  }
  return chrono::hours(hour) + chrono::minutes(minute - east) + chrono::seconds(second) +
         chrono::milliseconds(millisecond);
}

std::optional<LogTime> parse_calendar_time(std::string_view text) {
  TimeScanner in(text);
  const std::optional<LogTime> date = scan_date(in);
  in.skip("Tt ,:_");
  if (!date || in.done()) return date;
  const auto time = scan_time_of_day(in);
  if (!time || !in.done()) return std::nullopt;
  return std::max(*date + *time, LogTime{});
}

}  // namespace

std::optional<LogTime> parse_log_time(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  if (text.empty()) return std::nullopt;
  if (std::uint64_t whole = 0;
      std::from_chars(text.data(), end, whole) == std::from_chars_result{end, {}}) {
    number = static_cast<double>(whole);  // Several times as fast to read.
  } else if (std::from_chars(text.data(), end, number).ptr != end) {
    return parse_calendar_time(text);
  }
  // As Unix times, numbers of these lengths would lie in 1970 or centuries ahead.
  if ((text.size() == 8 || text.size() == 14 || text.size() == 17) &&
      text.find_first_not_of("0123456789") == text.npos) {
    if (const auto compact = parse_calendar_time(text)) return compact;
  }
  if (!(number >= 0 && number < 1e20)) return std::nullopt;
  number *= 1000;
  while (number >= 1e14) number /= 1000;
  return LogTime(chrono::milliseconds(std::llround(number)));
}

}  // namespace bloomfront
