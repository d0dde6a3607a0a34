#include "filter/logs/json_line.h"

#include <simdjson.h>

#include <algorithm>

#include "filter/logs/text.h"
#include "filter/url/ascii.h"

namespace bloomfront {

namespace ondemand = simdjson::ondemand;
using simdjson::SUCCESS;

struct JsonLine::State {
  static constexpr std::size_t kDeepestField = 16;

  // Calls visit(text) for each value for which wanted() holds. Both look at `keys`.
  template <typename Wanted, typename Visitor>
  bool read(std::string_view line, Wanted wanted, Visitor visit) {
    keys.clear();
    padded.resize(std::max(padded.size(), line.size() + simdjson::SIMDJSON_PADDING));
    line.copy(padded.data(), line.size());
    ondemand::document document;
    if (parser.iterate(padded.data(), line.size(), padded.size()).get(document) != SUCCESS) {
      return false;
    }
    if (std::string_view text; line.starts_with('"')) {
      if (document.get_string().get(text) != SUCCESS) return false;
      visit(trim_blanks(text));
    } else if (!walk(document.get_object(), wanted, visit)) {
      return false;
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  template <typename Wanted, typename Visitor>
  bool walk(simdjson::simdjson_result<ondemand::object> object, Wanted wanted, Visitor visit) {
    if (object.error() != SUCCESS) return false;
    for (auto field : object) {
      if (field.unescaped_key().get(keys.emplace_back()) != SUCCESS) return false;
      if (keys.size() <= kDeepestField && wanted()) {
        ondemand::value value = field.value().value_unsafe();
        std::string_view text = value.raw_json_token();
        if (text.starts_with('{')) {
          if (!walk(value.get_object(), wanted, visit)) return false;
        } else if (text.starts_with('"')) {
          if (value.get_string().get(text) != SUCCESS) return false;
          visit(trim_blanks(text));
        } else {
          visit(!text.empty() && ascii::is_digit(text[0]) ? trim_blanks(text) : "");
        }
      }
      keys.pop_back();
    }
    return true;
  }

  [[nodiscard]] bool leads_to(const JsonPath& path) const {
    return keys.size() <= path.size() &&
           std::equal(keys.begin(), keys.end(), path.begin(), ascii::same_letters);
  }

  ondemand::parser parser;
  std::string padded;
  std::vector<std::string_view> keys;
};

JsonLine::JsonLine() : state_(std::make_unique<State>()) {}
JsonLine::~JsonLine() = default;

bool JsonLine::find(std::string_view line, std::span<const JsonPath> paths,
                    std::span<std::string_view> values) {
  std::fill(values.begin(), values.end(), std::string_view());
  const auto wanted = [&] {
    return std::any_of(paths.begin(), paths.end(),
                       [&](const JsonPath& path) { return state_->leads_to(path); });
  };
  return state_->read(line, wanted, [&](std::string_view text) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const bool is_at_path = paths[i].size() == state_->keys.size() && state_->leads_to(paths[i]);
      if (is_at_path && values[i].empty()) values[i] = text;
    }
  });
}

bool JsonLine::for_each(std::string_view line, const Visit& visit) {
  const std::vector<std::string_view>& keys = state_->keys;
  return state_->read(
      line, [] { return true; },
      [&](std::string_view text) {
        if (!keys.empty()) visit(JsonPath(keys.begin(), keys.end()), text);
      });
}

}  // namespace bloomfront
