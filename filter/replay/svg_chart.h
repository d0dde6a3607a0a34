#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bloomfront {

// Lines over a count of URLs. It holds only numbers, so nothing in it needs escaping.
struct SvgChart {
  struct Line {
    std::string css_class;
    std::vector<std::pair<double, double>> points;
  };
  std::vector<Line> lines;
  std::function<std::string(double)> format_y;
  bool logarithmic = false;  // Shows the top six powers of ten.

  // `label` is for screen readers.
  [[nodiscard]] std::string svg(const char* label) const;
};

}  // namespace bloomfront
