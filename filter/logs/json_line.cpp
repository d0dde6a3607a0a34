#include "filter/logs/json_line.h"

#include <simdjson.h>

#include <array>
#include <charconv>

#include "filter/logs/csv.h"

namespace bloomfront {

struct JsonLine::State {
  using Value = simdjson::dom::element;

  std::string_view text_of(Value value) {
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) return trim_blanks(text);
    char* end = digits.data();
    if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS) {
      end = std::to_chars(end, end + digits.size(), whole).ptr;
    } else if (double number = 0; value.get(number) == simdjson::SUCCESS) {
      end = std::to_chars(end, end + digits.size(), number).ptr;
    }
    return {digits.data(), end};
  }

  void walk(Value value, JsonPath& path,
            const std::function<void(const JsonPath&, std::string_view)>& visit) {
    simdjson::dom::object object;
    if (value.get(object) != simdjson::SUCCESS) {
      if (!path.empty()) visit(path, text_of(value));
      return;
    }
    for (const auto field : object) {
      path.emplace_back(field.key);
      walk(field.value, path, visit);
      path.pop_back();
    }
  }

  simdjson::dom::parser parser;
  std::string padded;
  Value root;
  std::array<char, 32> digits{};
};

JsonLine::JsonLine() : state_(std::make_unique<State>()) {}
JsonLine::~JsonLine() = default;

bool JsonLine::parse(std::string_view text) {
  // Left to pad the text itself, simdjson would allocate for each line.
  state_->padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  return state_->parser.parse(state_->padded.data(), text.size(), false).get(state_->root) ==
         simdjson::SUCCESS;
}

std::string_view JsonLine::find(const JsonPath& path) {
  State::Value value = state_->root;
  for (const std::string& key : path) {
    simdjson::dom::object object;
    if (value.get(object) != simdjson::SUCCESS) return {};
    if (object.at_key(key).get(value) != simdjson::SUCCESS &&
        object.at_key_case_insensitive(key).get(value) != simdjson::SUCCESS) {
      return {};
    }
  }
  return state_->text_of(value);
}

void JsonLine::for_each(const std::function<void(const JsonPath&, std::string_view)>& visit) {
  JsonPath path;
  state_->walk(state_->root, path, visit);
}

}  // namespace bloomfront
