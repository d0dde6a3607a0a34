#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// The keys that lead to a value. Empty for a line that is one string.
using JsonPath = std::vector<std::string>;

// The strings and numbers of one line of JSON, as text that lasts until the next call. Values that
// are not asked for go unchecked, so a NaN, which Python writes, does not cost its line.
// Both calls return false if `line` is not one whole object or string.
class JsonLine {
 public:
  using Visit = std::function<void(const JsonPath&, std::string_view)>;

  JsonLine();
  ~JsonLine();

  // Sets values[i] to what stands at paths[i], or to nothing. Keys match in any letter case.
  [[nodiscard]] bool find(std::string_view line, std::span<const JsonPath> paths,
                          std::span<std::string_view> values);
  // Visits the fields of the object, and of the objects in it, but does not enter arrays.
  bool for_each(std::string_view line, const Visit& visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bloomfront
