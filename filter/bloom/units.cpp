#include "filter/bloom/units.h"

#include <array>
#include <cstdio>

namespace bloomfront {
namespace {

std::string three_digits(double value) {
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), "%.3g", value);
  return text.data();
}

}  // namespace

std::string format_count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_bytes(Bytes bytes) {
  constexpr std::array kUnits{" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  auto value = static_cast<double>(bytes.count);
  std::size_t unit = 0;
  for (; value >= 999.5; ++unit) value /= 1000;
  return three_digits(value) + kUnits.at(unit);
}

std::string format_duration(std::chrono::milliseconds duration) {
  const std::int64_t seconds = duration.count() / 1000;
  const auto two_parts = [](std::int64_t large, char large_unit, std::int64_t small,
                            char small_unit) {
    const std::string first = std::to_string(large) + large_unit;
    return small == 0 ? first : first + ' ' + std::to_string(small) + small_unit;
  };
  if (seconds < 1) return std::to_string(duration.count()) + "ms";
  if (seconds < 60) return three_digits(static_cast<double>(duration.count()) / 1000) + 's';
  if (seconds < 3600) return two_parts(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86400) return two_parts(seconds / 3600, 'h', seconds / 60 % 60, 'm');
  return two_parts(seconds / 86400, 'd', seconds / 3600 % 24, 'h');
}

}  // namespace bloomfront
