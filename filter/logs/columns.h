#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filter/logs/log_parser.h"

namespace bloomfront {

// What a sample shows of one column of a table, or one field of JSON objects.
struct Column {
  std::string name;  // Empty without a header.
  bool nested = false;
  std::size_t filled = 0;
  std::size_t urls = 0;
  std::size_t times = 0;     // Values that read as a time.
  std::size_t recent = 0;    // Those that can hardly be anything else.
  std::size_t statuses = 0;  // Values that look like an HTTP status.
  std::string first_value;
  std::uint64_t first_line = 0;

  void count(std::string_view value, std::uint64_t line);
};

// Letters and digits only, in lower case, so that "Page URL" is "page_url".
[[nodiscard]] std::string plain_name(std::string_view name);

// 3 for "url", 2 for a name such as "page_url", 1 for one such as "address", else 0.
inline constexpr int kSureUrlName = 3;
[[nodiscard]] int url_name_rank(std::string_view name);

// These obey --column and --time-column, and throw std::invalid_argument where only those can
// settle the choice.
[[nodiscard]] std::size_t choose_url_column(const std::vector<Column>& columns,
                                            const LogSample& sample);
// None unless times are wanted and present.
[[nodiscard]] std::optional<std::size_t> choose_time_column(const std::vector<Column>& columns,
                                                            const LogSample& sample);

// Such as: 2 (Address).
[[nodiscard]] std::string column_label(const std::vector<Column>& columns, std::size_t index);

}  // namespace bloomfront
