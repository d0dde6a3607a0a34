#include "filter/replay/svg_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bloomfront {
namespace {

constexpr double kPlotLeft = 66;
constexpr double kPlotRight = 470;
constexpr double kPlotTop = 10;
constexpr double kPlotBottom = 230;
constexpr int kPowersShown = 6;

// Round marks from `low`, which cover the data.
struct ChartAxis {
  double low = 0;
  double step = 1;
  int steps = 1;

  [[nodiscard]] double mark(int index) const { return low + step * index; }
  [[nodiscard]] double share(double value) const { return (value - low) / (step * steps); }
};

ChartAxis linear_axis(double most) {
  const double rough = std::max(most / 5, 1.0);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power       ? 1
                               : rough <= 2 * power ? 2
                               : rough <= 5 * power ? 5
                                                    : 10);
  return {0, step, std::max(1, static_cast<int>(std::ceil(most / step)))};
}

std::string short_count(double count) {
  for (const auto& [unit, suffix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    if (count >= unit) return fmt::format("{:g}{}", count / unit, suffix);
  }
  return fmt::format("{:g}", count);
}

}  // namespace

std::string SvgChart::svg(const char* label) const {
  double most_x = 0;
  double most_y = 0;
  for (const Line& line : lines) {
    for (const auto& [x, y] : line.points) {
      most_x = std::max(most_x, x);
      most_y = std::max(most_y, y);
    }
  }
  const ChartAxis across = linear_axis(most_x);
  const ChartAxis up =
      logarithmic ? ChartAxis{std::ceil(std::log10(most_y)) - kPowersShown, 1, kPowersShown}
                  : linear_axis(most_y);
  const auto x_at = [&](double x) { return std::lerp(kPlotLeft, kPlotRight, across.share(x)); };
  const auto y_at = [&](double y) { return std::lerp(kPlotBottom, kPlotTop, up.share(y)); };

  std::string svg = fmt::format(R"(<svg viewBox="0 0 490 272" role="img" aria-label="{}">)", label);
  for (int i = 0; i <= up.steps; ++i) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
        kPlotLeft, y_at(up.mark(i)), kPlotRight, kPlotLeft - 6, y_at(up.mark(i)) + 4,
        (logarithmic && i == 0 ? "≤" : "") +
            format_y(logarithmic ? std::pow(10, up.mark(i)) : up.mark(i)));
  }
  const auto centred = [](double x, double y, const std::string& text) {
    return fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x, y, text);
  };
  for (int i = 0; i <= across.steps; ++i) {
    svg += centred(x_at(across.mark(i)), kPlotBottom + 18, short_count(across.mark(i)));
  }
  svg += centred((kPlotLeft + kPlotRight) / 2, kPlotBottom + 37, "distinct URLs seen");
  for (const Line& line : lines) {
    svg += fmt::format(R"(<polyline class="{}" points=")", line.css_class);
    for (const auto& [x, y] : line.points) {
      const double height = logarithmic ? std::max(std::log10(y), up.low) : y;
      svg += fmt::format("{:.1f},{:.1f} ", x_at(x), y_at(height));
    }
    svg += "\"/>";
  }
  return svg + "</svg>";
}

}  // namespace bloomfront
