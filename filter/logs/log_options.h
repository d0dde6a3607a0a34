#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bloomfront {

enum class LogFormat : std::uint8_t {
  kList,
  kCsv,
  kTsv,
  kJsonLines,
  kAccess,
  kHeritrix,
  kCdx,
  kCdxj,
  kScrapy,
  kSquid,
};

// The word that --format takes.
[[nodiscard]] std::string_view name_of(LogFormat format);
// Throws std::invalid_argument, which lists the words.
[[nodiscard]] LogFormat parse_log_format(std::string_view word);

struct LogOptions {
  std::optional<LogFormat> format;  // Detected when absent.
  // A header name, a number from 1, or a JSON field such as "request.url". Detected when empty.
  std::string column;
  std::string time_column;
  std::string base;  // The site that paths such as "/a" belong to.
  bool read_times = false;
};

}  // namespace bloomfront
