#include "config/values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <span>
#include <stdexcept>

#include "config/text.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

struct Unit {
  std::string_view names;  // Lower case, separated by "|". The first is how it is written.
  long double factor;
};

constexpr std::array<Unit, 5> kCountUnits{{{"", 1},
                                           {"k|thousand", 1e3L},
                                           {"m|million", 1e6L},
                                           {"g|b|bn|billion", 1e9L},
                                           {"t|trillion", 1e12L}}};
constexpr std::array<Unit, 2> kNumberUnits{{{"|x", 1}, {"%", 0.01L}}};
constexpr std::array<Unit, 9> kByteUnits{{{"b||byte|bytes", 1},
                                          {"kb|k", 1e3L},
                                          {"kib|ki", 0x1p10L},
                                          {"mb|m", 1e6L},
                                          {"mib|mi", 0x1p20L},
                                          {"gb|g", 1e9L},
                                          {"gib|gi", 0x1p30L},
                                          {"tb|t", 1e12L},
                                          {"tib|ti", 0x1p40L}}};
constexpr std::array<Unit, 6> kTimeUnits{{{"ms|msec|millisecond|milliseconds", 1},
                                          {"s|sec|secs|second|seconds", 1e3L},
                                          {"m|min|mins|minute|minutes", 60e3L},
                                          {"h|hr|hrs|hour|hours", 3600e3L},
                                          {"d|day|days", 86400e3L},
                                          {"w|week|weeks", 604800e3L}}};

// Lower case and without spaces. Spaces, "_" and "'" between digits become group separators.
std::string simplified(std::string_view text) {
  const std::string plain = absl::StrReplaceAll(
      absl::AsciiStrToLower(std::string(trim_blanks(text))),
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u2019", " "}, {"'", " "}, {"_", " "}});
  std::string result;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (!absl::ascii_isblank(plain[i])) {
      result += plain[i];
    } else if (!result.empty() && absl::ascii_isdigit(result.back()) &&
               absl::ascii_isdigit(plain[i + 1])) {
      result += '_';
    }
  }
  return result;
}

bool is_grouped(const std::string& digits, char separator) {
  const std::vector<std::string> groups = absl::StrSplit(digits, separator);
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const std::string& group) { return group.size() == 3; });
}

// Takes the number that starts `rest`. A comma that cannot separate thousands is a decimal mark.
std::optional<long double> take_number(std::string_view& rest) {
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  std::size_t end = std::min(rest.find_first_not_of("0123456789.,_"), rest.size());
  std::string digits(rest.substr(0, end));

  if (std::count(digits.begin(), digits.end(), '.') > 1 && is_grouped(digits, '.')) {
    std::erase(digits, '.');
  }
  for (const char separator : {'_', ','}) {
    if (is_grouped(digits.substr(0, digits.find('.')), separator)) std::erase(digits, separator);
  }
  std::replace(digits.begin(), digits.end(), ',', '.');
  if (rest.substr(end).starts_with('e')) {
    const std::size_t stop = std::min(rest.find_first_not_of("+-0123456789", end + 1), rest.size());
    digits += rest.substr(end, stop - end);
    end = stop;
  }

  char* stop = nullptr;
  const long double value = std::strtold(digits.c_str(), &stop);
  if (digits.empty() || *stop != '\0') return std::nullopt;
  rest.remove_prefix(end);
  return negative ? -value : value;
}

std::optional<long double> take_quantity(std::string_view& rest, std::span<const Unit> units) {
  const std::optional<long double> number = take_number(rest);
  if (!number) return std::nullopt;
  const std::string name(rest.substr(0, rest.find_first_of("0123456789")));
  rest.remove_prefix(name.size());
  for (const Unit& unit : units) {
    const std::vector<std::string> names = absl::StrSplit(std::string(unit.names), '|');
    if (std::find(names.begin(), names.end(), name) != names.end()) return *number * unit.factor;
  }
  return std::nullopt;
}

long double quantity(std::string_view rest, std::span<const Unit> units, const char* advice) {
  const std::optional<long double> value = take_quantity(rest, units);
  if (!value || !rest.empty()) throw std::invalid_argument(advice);
  return *value;
}

std::uint64_t rounded(long double value, long double limit = 0x1p64L) {
  if (value < 0) throw std::invalid_argument("it cannot be negative");
  if (!(std::round(value) < limit)) throw std::invalid_argument("it is too large");
  return static_cast<std::uint64_t>(std::round(value));
}

// In the largest unit that divides it.
std::string spell(std::uint64_t value, std::span<const Unit> units) {
  const Unit* best = units.data();
  for (const Unit& unit : units) {
    if (value != 0 && value % static_cast<std::uint64_t>(unit.factor) == 0) best = &unit;
  }
  return fmt::format("{}{}", value / static_cast<std::uint64_t>(best->factor),
                     best->names.substr(0, best->names.find('|')));
}

}  // namespace

std::uint64_t parse_count(std::string_view text) {
  constexpr const char* kAdvice = "write a whole number, such as 500, 250k or 1e9";
  const std::string plain = simplified(text);
  if (std::count(plain.begin(), plain.end(), '.') == 1 && is_grouped(plain, '.') &&
      plain.find_first_not_of("0123456789.") == std::string::npos) {
    throw std::invalid_argument("the dot could mark decimals or thousands; leave it out");
  }
  const long double value = quantity(plain, kCountUnits, kAdvice);
  const std::uint64_t count = rounded(value);
  if (std::abs(value - count) > value * 1e-18L) throw std::invalid_argument(kAdvice);
  return count;
}

double parse_number(std::string_view text) {
  return static_cast<double>(
      quantity(simplified(text), kNumberUnits, "write a number, such as 1.25, 1e-6 or 0.1%"));
}

Bytes parse_bytes(std::string_view text) {
  return Bytes{
      rounded(quantity(simplified(text), kByteUnits, "write a size, such as 64MB or 2GiB"))};
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  std::string plain = simplified(text);
  if (plain.find_first_not_of("0123456789.,_+-e") == std::string::npos) plain += 's';
  std::string_view rest = plain;
  long double total = 0;
  while (!rest.empty()) {
    const std::optional<long double> part = take_quantity(rest, kTimeUnits);
    if (!part) throw std::invalid_argument("write a duration, such as 500ms, 30s, 5m, 1h or 7d");
    if (*part < 0) throw std::invalid_argument("it cannot be negative");
    total += *part;
  }
  // A delay that was asked for never rounds to none.
  return std::chrono::milliseconds(rounded(total > 0 ? std::max(total, 1.0L) : 0, 0x1p53L));
}

bool parse_bool(std::string_view text) {
  const std::string word = simplified(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw std::invalid_argument("write true or false");
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), fold_name(text));
  if (found == choices.end()) throw std::invalid_argument("write " + list_with_or(choices));
  return found - choices.begin();
}

std::string spell_number(double number) {
  return absl::StrReplaceAll(fmt::format("{}", number), {{"e-0", "e-"}});
}

std::string spell_bytes(Bytes bytes) {
  return absl::StrReplaceAll(absl::AsciiStrToUpper(spell(bytes.count, kByteUnits)),
                             {{"I", "i"}, {"KB", "kB"}});
}

std::string spell_duration(std::chrono::milliseconds duration) {
  return duration.count() == 0 ? "0s" : spell(duration.count(), kTimeUnits);
}

}  // namespace bloomfront
