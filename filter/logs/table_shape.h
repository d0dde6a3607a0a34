#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "filter/logs/columns.h"

namespace bloomfront {

struct TableShape {
  char separator = ',';
  std::uint64_t first_line = 1;  // Titles and the header stand above it.
  std::vector<Column> columns;
  bool could_be_list = false;  // Each whole row would make a likely URL too.
};

// None if the sample is better read as a list, whose URLs may hold commas too.
[[nodiscard]] std::optional<TableShape> find_table_shape(const LogSample& sample);

}  // namespace bloomfront
