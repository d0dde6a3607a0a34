#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

// Builds one JSON object on one line:
//   JsonObject().add("urls", 3).add("examples", std::vector<std::string>{"a"}).str()
// A value is text, a number, a bool, a JsonObject, or a vector or optional of these. An empty
// optional, an infinity and a NaN are null.
class JsonObject {
 public:
  template <typename Value>
  JsonObject& add(std::string_view key, const Value& value) {
    if (!members_.empty()) members_ += ',';
    append_json_string(members_, key);
    members_ += ':';
    append(value);
    return *this;
  }

  [[nodiscard]] std::string str() const { return '{' + members_ + '}'; }

 private:
  void append(std::string_view text) { append_json_string(members_, text); }
  void append(const JsonObject& object) { members_ += object.str(); }
  void append(double number);

  template <std::integral Number>
  void append(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      members_ += number ? "true" : "false";
    } else {
      members_ += std::to_string(number);
    }
  }

  template <typename Value>
  void append(const std::optional<Value>& value) {
    if (value) return append(*value);
    members_ += "null";
  }

  template <typename Value>
  void append(const std::vector<Value>& values) {
    members_ += '[';
    for (const Value& value : values) {
      if (&value != values.data()) members_ += ',';
      append(value);
    }
    members_ += ']';
  }

  std::string members_;
};

}  // namespace bloomfront
