#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace bloomfront {

// One "key = value", from a file or a flag.
struct Assignment {
  std::string key;    // "section.key", as declared.
  std::string host;   // The NAME of its [host NAME] section; otherwise empty.
  std::string value;  // As written.
  std::string file;   // Empty for a flag.
  std::size_t line = 0;
};

// Settings, and where each came from.
class Configuration {
 public:
  // The defaults, then each file in turn, then `flags`. A later source replaces an earlier one's
  // value, or its whole list. Throws std::invalid_argument, which names the file, line and key.
  explicit Configuration(const std::vector<std::string>& files = {},
                         const std::vector<Assignment>& flags = {});

  [[nodiscard]] const Settings& settings() const { return settings_; }
  // Whether a file or a flag set this key, such as "filter.capacity".
  [[nodiscard]] bool given(std::string_view key) const;
  // The last file, or "defaults".
  [[nodiscard]] const std::string& name() const { return name_; }
  // Those that are in force, with paths resolved.
  [[nodiscard]] const std::vector<Assignment>& assignments() const { return assignments_; }

 private:
  Settings settings_;
  std::string name_;
  std::vector<Assignment> assignments_;
};

[[nodiscard]] Settings default_settings();

// "filter", "expiry" and so on, in the order of the docs.
[[nodiscard]] std::vector<std::string_view> all_sections();

// "0.1.0".
[[nodiscard]] std::string_view version();

}  // namespace bloomfront
