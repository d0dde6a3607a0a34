#include "config/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include "config/declarations.h"
#include "config/ini.h"

namespace bloomfront {
namespace {

// The assignments in force for each host and key. The host is empty outside host sections.
using Layer = std::map<std::pair<std::string, std::string>, std::vector<Assignment>>;

std::string place_of(const Assignment& assignment) {
  return assignment.file.empty()
             ? "--" + assignment.key
             : fmt::format("{}:{}: {}", assignment.file, assignment.line, assignment.key);
}

std::string resolved_path(const Assignment& assignment) {
  const char* home = std::getenv("HOME");
  if (home && assignment.value.starts_with("~/")) return home + assignment.value.substr(1);
  return std::filesystem::absolute(std::filesystem::path(assignment.file).parent_path() /
                                   assignment.value);
}

// Checks the value, even one that a later source replaces, and gives it its usual spelling.
void normalise(Assignment& assignment, const Setting& setting) {
  Settings unused;
  unused.hosts.emplace_back();
  try {
    assignment.value = setting.read(unused, assignment.value);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{} cannot be \"{}\": {}", place_of(assignment),
                                            setting.shown(assignment.value), error.what()));
  }
  if (setting.kind == Setting::Kind::kPath && assignment.value != kNone) {
    assignment.value = resolved_path(assignment);
  }
}

void overlay(Layer& below, const std::vector<Assignment>& source) {
  Layer above;
  for (Assignment assignment : source) {
    const Setting* setting = find_setting(assignment.key);
    if (!setting) throw std::invalid_argument("unknown setting " + assignment.key);
    normalise(assignment, *setting);
    std::vector<Assignment>& earlier = above[{assignment.host, assignment.key}];
    if (!setting->repeatable && !earlier.empty()) {
      // A later flag wins, as scripts that append flags expect. In a file it is a slip.
      if (!assignment.file.empty() && earlier[0].value != assignment.value) {
        throw std::invalid_argument(
            fmt::format("{} has another value on line {}; keep one of the two",
                        place_of(assignment), earlier[0].line));
      }
      earlier.clear();
    }
    earlier.push_back(std::move(assignment));
  }
  for (auto& [key, assignments] : above) below[key] = std::move(assignments);
}

void check_together(const Settings& settings, const Layer& layer) {
  const auto require = [&](bool holds, const char* key, const std::string& problem) {
    if (!holds) throw std::invalid_argument(place_of(layer.at({"", key}).back()) + ' ' + problem);
  };
  const Settings::Cluster& cluster = settings.cluster;
  if (cluster.shard && cluster.shards) {
    require(*cluster.shard < *cluster.shards, "cluster.shard",
            fmt::format("counts from 0, so with {} shards it is at most {}", *cluster.shards,
                        *cluster.shards - 1));
  }
  require(cluster.cert_file.empty() || !cluster.key_file.empty(), "cluster.cert-file",
          "needs cluster.key-file too");
  require(cluster.key_file.empty() || !cluster.cert_file.empty(), "cluster.key-file",
          "needs cluster.cert-file too");
}

}  // namespace

Configuration::Configuration(const std::vector<std::string>& files,
                             const std::vector<Assignment>& flags)
    : settings_(default_settings()), name_(files.empty() ? "defaults" : files.back()) {
  Layer layer;
  for (const std::string& file : files) overlay(layer, read_ini(file));
  overlay(layer, flags);

  for (const auto& entry : layer) {
    for (const Assignment& assignment : entry.second) {
      if (!assignment.host.empty() &&
          (settings_.hosts.empty() || settings_.hosts.back().name != assignment.host)) {
        settings_.hosts.push_back({.name = assignment.host});
      }
      find_setting(assignment.key)->read(settings_, assignment.value);
      assignments_.push_back(assignment);
    }
  }
  check_together(settings_, layer);
}

bool Configuration::given(std::string_view key) const {
  if (!find_setting(key)) throw std::logic_error(fmt::format("no setting is named {}", key));
  return std::any_of(assignments_.begin(), assignments_.end(),
                     [&](const Assignment& assignment) { return assignment.key == key; });
}

Settings default_settings() {
  static const Settings kDefaults = [] {
    Settings settings;
    for (const Setting& setting : declared_settings()) {
      if (setting.section() != kHostSection) setting.read(settings, setting.default_value);
    }
    return settings;
  }();
  return kDefaults;
}

std::vector<std::string_view> all_sections() {
  std::vector<std::string_view> sections;
  for (const Setting& setting : declared_settings()) {
    if (setting.section() == kHostSection) continue;
    if (sections.empty() || sections.back() != setting.section())
      sections.push_back(setting.section());
  }
  return sections;
}

std::string_view version() { return BLOOMFRONT_VERSION; }

}  // namespace bloomfront
