#include "config/listing.h"

#include <fmt/core.h>

#include <map>

#include "config/declarations.h"
#include "config/ini.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

struct ListedValue {
  std::string text;
  std::string origin;
};

struct ListedKey {
  std::string heading;
  const Setting* setting;
  std::vector<ListedValue> values;
};

std::vector<ListedKey> listed_keys(const Configuration& configuration) {
  std::map<std::pair<std::string, const Setting*>, std::vector<ListedValue>> by_host;
  for (const Assignment& assignment : configuration.assignments()) {
    const Setting* setting = find_setting(assignment.key);
    by_host[{assignment.host, setting}].push_back(
        {setting->shown(assignment.value),
         assignment.file.empty() ? "flag"
                                 : fmt::format("{}:{}", assignment.file, assignment.line)});
  }
  for (const Setting& setting : declared_settings()) {
    if (setting.section() != kHostSection)
      by_host.insert({{"", &setting}, {{setting.default_value, "default"}}});
  }
  std::vector<ListedKey> keys;
  keys.reserve(by_host.size());
  for (const auto& [place, values] : by_host) {
    const auto& [host, setting] = place;
    keys.push_back(
        {host.empty() ? std::string(setting->section()) : "host " + host, setting, values});
  }
  return keys;
}

}  // namespace

std::string listing_as_ini(const Configuration& configuration) {
  std::string text;
  std::string heading;
  for (const ListedKey& key : listed_keys(configuration)) {
    if (key.heading != heading)
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", key.heading);
    heading = key.heading;
    for (const ListedValue& value : key.values) {
      std::string note = visible(value.origin);
      if (key.setting->key == "filter.max-memory" && !configuration.settings().filter.max_memory) {
        note += fmt::format(", {} here", format_bytes(default_max_memory()));
      }
      const std::string line =
          fmt::format("{} = {}", key.setting->name(), quote_for_ini(value.text));
      text += fmt::format("{:<36}  # {}\n", line, note);
    }
  }
  return text;
}

GivenSettings given_settings(const Configuration& configuration) {
  GivenSettings given;
  for (const ListedKey& key : listed_keys(configuration)) {
    for (const ListedValue& value : key.values) {
      if (value.origin == "default") continue;
      std::string& text = given[fmt::format("{}.{}", key.heading, key.setting->name())];
      text += (text.empty() ? "" : " ") + value.text;
    }
  }
  return given;
}

JsonObject listing_as_json(const Configuration& configuration) {
  JsonObject listing;
  for (const ListedKey& key : listed_keys(configuration)) {
    JsonObject entry;
    if (key.setting->repeatable) {
      std::vector<std::string> texts;
      for (const ListedValue& value : key.values) {
        value.text == kNone ? texts.clear() : texts.push_back(value.text);
      }
      entry.add("value", texts);
    } else {
      entry.add("value", key.values[0].text);
    }
    listing.add(fmt::format("{}.{}", key.heading, key.setting->name()),
                entry.add("origin", key.values[0].origin));
  }
  return listing;
}

}  // namespace bloomfront
