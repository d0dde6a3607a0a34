#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/declarations.h"
#include "config/text.h"

namespace bloomfront {

// How values of one sort are described, read and spelt.
template <typename Value>
struct SettingType {
  Setting shape;  // Without a key, help or default.
  std::function<Value(std::string_view)> parse;
  std::function<std::string(const Value&)> spell;
  std::string_view unset;  // A word that leaves the field empty, as an empty value then does.

  [[nodiscard]] SettingType or_unset(std::string_view word = kNone) && {
    unset = word;
    if (!shape.range.empty()) shape.range += ", or " + std::string(word);
    return std::move(*this);
  }
};

// The bounds are included.
[[nodiscard]] SettingType<std::uint64_t> count_type(std::uint64_t min, std::uint64_t max);
// A count for which `none` stands for the maximum.
[[nodiscard]] SettingType<std::uint64_t> limit_type(std::uint64_t min, std::uint64_t max);
[[nodiscard]] SettingType<double> number_type(double min, double max);
[[nodiscard]] SettingType<Bytes> size_type(Bytes min, Bytes max);
[[nodiscard]] SettingType<Settings::Duration> duration_type(Settings::Duration min,
                                                            Settings::Duration max);
[[nodiscard]] SettingType<bool> bool_type();
// The value is the index of the word, so list the words in the order of their enum.
[[nodiscard]] SettingType<std::size_t> choice_type(const std::vector<std::string_view>& words);
[[nodiscard]] SettingType<std::string> text_type(std::string_view value_name, Setting::Kind kind,
                                                 std::string (*check)(std::string_view),
                                                 std::string (*mask)(std::string_view) = nullptr);
[[nodiscard]] SettingType<std::string> path_type();
[[nodiscard]] SettingType<ExpiryRule> rule_type();

template <typename Field>
inline constexpr bool kIsList = false;
template <typename Item>
inline constexpr bool kIsList<std::vector<Item>> = true;

// A field that is a vector makes the key repeatable.
template <typename Value, typename Field>
Setting declare(std::string_view key, Field& (*field)(Settings&), std::string default_value,
                SettingType<Value> type, std::string_view help) {
  Setting setting = std::move(type.shape);
  setting.key = key;
  setting.default_value = std::move(default_value);
  setting.help = help;
  setting.repeatable = kIsList<Field>;
  setting.read = [field, type = std::move(type)](Settings& settings, std::string_view text) {
    if (!type.unset.empty() && (text.empty() || fold_name(text) == type.unset)) {
      field(settings) = Field{};
      return std::string(type.unset);
    }
    if (text.empty()) throw std::invalid_argument("it needs a value");
    const Value value = type.parse(text);
    if constexpr (kIsList<Field>) {
      field(settings).push_back(value);
    } else {
      field(settings) = static_cast<Field>(value);
    }
    return type.spell(value);
  };
  return setting;
}

}  // namespace bloomfront
