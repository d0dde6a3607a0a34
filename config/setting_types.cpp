#include "config/setting_types.h"

#include <fmt/core.h>

#include "config/setting_checks.h"
#include "config/values.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

template <typename Value>
SettingType<Value> bounded(std::string_view value_name, Value (*parse)(std::string_view),
                           std::string (*spell)(Value), Value min, Value max,
                           const std::string& range) {
  const auto parse_in_range = [=](std::string_view text) {
    Value value{};
    try {
      value = parse(text);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{} (it takes {})", error.what(), range));
    }
    if (value < min || value > max) throw std::invalid_argument("it takes " + range);
    return value;
  };
  return {{.value_name = value_name, .range = range}, parse_in_range, spell};
}

template <typename Value>
SettingType<Value> bounded(std::string_view value_name, Value (*parse)(std::string_view),
                           std::string (*spell)(Value), Value min, Value max) {
  return bounded(value_name, parse, spell, min, max, spell(min) + " to " + spell(max));
}

std::string spell_count(std::uint64_t count) { return std::to_string(count); }

std::string spell_bound(std::uint64_t count) {
  const std::string digits = spell_count(count);
  const bool is_round = digits.size() > 9 && digits[0] == '1' && digits.find_last_not_of('0') == 0;
  return is_round ? fmt::format("1e{}", digits.size() - 1) : format_count(count);
}

// The duration may have spaces of its own, as in "1h 30m" or "2 days": the longest one counts.
ExpiryRule parse_rule(std::string_view text) {
  const std::size_t gap = text.find_last_of(" \t");
  const auto is_duration = [](std::string_view part) {
    try {
      return parse_duration(part).count() > 0;
    } catch (const std::invalid_argument&) {
      return false;
    }
  };
  for (std::size_t end = gap; end != std::string_view::npos && end > 0;
       end = text.find_last_of(" \t", end - 1)) {
    std::string_view pattern = trim_blanks(text.substr(end));
    if (!is_duration(text.substr(0, end)) || pattern.empty()) continue;
    if (pattern.size() > 2 && (pattern[0] == '"' || pattern[0] == '\'') &&
        pattern.back() == pattern[0]) {
      pattern = pattern.substr(1, pattern.size() - 2);
    }
    // "2 days" alone must not become two seconds for URLs with "days" in them.
    if (is_duration(text) && is_duration(fmt::format("1{}", pattern))) break;
    return {parse_duration(text.substr(0, end)), checked_pattern(pattern)};
  }
  throw std::invalid_argument("write a duration above 0, then a pattern, such as 1h /news/");
}

}  // namespace

SettingType<std::uint64_t> count_type(std::uint64_t min, std::uint64_t max) {
  return bounded("N", parse_count, spell_count, min, max,
                 spell_bound(min) + " to " + spell_bound(max));
}

SettingType<std::uint64_t> limit_type(std::uint64_t min, std::uint64_t max) {
  SettingType<std::uint64_t> type = count_type(min, max);
  type.shape.range += ", or none for the most";
  type.parse = [max, parse = type.parse](std::string_view text) {
    return fold_name(text) == kNone ? max : parse(text);
  };
  return type;
}

SettingType<double> number_type(double min, double max) {
  return bounded("NUMBER", parse_number, spell_number, min, max);
}

SettingType<Bytes> size_type(Bytes min, Bytes max) {
  return bounded("SIZE", parse_bytes, spell_bytes, min, max);
}

SettingType<Settings::Duration> duration_type(Settings::Duration min, Settings::Duration max) {
  return bounded("DURATION", parse_duration, spell_duration, min, max);
}

SettingType<bool> bool_type() {
  return {{.value_name = "BOOL", .range = "true or false", .choices = {"true", "false"}},
          parse_bool,
          [](bool value) { return value ? "true" : "false"; }};
}

SettingType<std::size_t> choice_type(const std::vector<std::string_view>& words) {
  return {{.value_name = "WORD", .range = list_with_or(words), .choices = words},
          [=](std::string_view text) { return parse_choice(text, words); },
          [=](std::size_t index) { return std::string(words[index]); }};
}

SettingType<std::string> text_type(std::string_view value_name, Setting::Kind kind,
                                   std::string (*check)(std::string_view),
                                   std::string (*mask)(std::string_view)) {
  return {{.value_name = value_name, .kind = kind, .mask = mask},
          check,
          [](const std::string& text) { return text; }};
}

SettingType<std::string> path_type() {
  return text_type("FILE", Setting::Kind::kPath, checked_text).or_unset();
}

SettingType<ExpiryRule> rule_type() {
  return {
      {.value_name = "\"DURATION REGEX\"", .kind = Setting::Kind::kText},
      parse_rule,
      [](const ExpiryRule& rule) { return spell_duration(rule.lifetime) + ' ' + rule.pattern; }};
}

}  // namespace bloomfront
