#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// The keys that lead to a value. Empty for the line's own value.
using JsonPath = std::vector<std::string>;

// The strings and numbers of one line of JSON, as text that lasts until the next call.
class JsonLine {
 public:
  JsonLine();
  ~JsonLine();

  // False if `text` is not one valid JSON value.
  [[nodiscard]] bool parse(std::string_view text);
  // Keys match in any letter case. Empty where there is no string or number.
  [[nodiscard]] std::string_view find(const JsonPath& path);
  // Visits the fields of objects, and of the objects in them, but does not enter arrays.
  void for_each(const std::function<void(const JsonPath&, std::string_view)>& visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bloomfront
