#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace bloomfront {

// Its keys are written under [host NAME], and are no flags.
inline constexpr std::string_view kHostSection = "host";
// Lifts a limit, empties a list or leaves a feature off.
inline constexpr std::string_view kNone = "none";

// One key. Its flag, its checks, --help, the manual pages and the docs all come from this.
struct Setting {
  // Decides where a comment may start on its line.
  enum class Kind : std::uint8_t {
    kWord,   // A number or a keyword.
    kText,   // A pattern or a URL.
    kPath,   // Relative to the file that names it.
    kProse,  // May hold spaces.
  };

  std::string_view key;
  std::string default_value;
  std::string_view help;
  std::string_view value_name;  // Such as "N" or "FILE".
  std::string range;            // Such as "1 to 1,000"; empty where there is none to state.
  std::vector<std::string_view> choices;
  Kind kind = Kind::kWord;
  bool repeatable = false;
  // Checks a value, stores it and returns its usual spelling. A host key goes to the last host.
  // Throws std::invalid_argument with a clause that says what is wrong.
  std::function<std::string(Settings&, std::string_view)> read;
  // The value as it may be shown; null when it holds no secret.
  std::string (*mask)(std::string_view) = nullptr;

  [[nodiscard]] std::string_view section() const { return key.substr(0, key.find('.')); }
  [[nodiscard]] std::string_view name() const { return key.substr(key.find('.') + 1); }
  [[nodiscard]] std::string_view heading() const {
    return section() == kHostSection ? "host NAME" : section();
  }
  [[nodiscard]] std::string shown(std::string_view value) const {
    return mask && value != kNone ? mask(value) : std::string(value);
  }
};

// In the order of the docs.
[[nodiscard]] const std::vector<Setting>& declared_settings();
[[nodiscard]] const Setting* find_setting(std::string_view key);

}  // namespace bloomfront
