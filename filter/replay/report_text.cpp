#include <fmt/core.h>

#include <algorithm>

#include "filter/replay/report_tables.h"

namespace bloomfront {

std::string report_as_text(const ReplayReport& report) {
  std::string text;
  for (ReportTable& table : report_tables(report)) {
    if (!table.header.empty()) table.rows.insert(table.rows.begin(), table.header);
    std::vector<std::size_t> widths(table.alignment.size());
    for (const auto& row : table.rows) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    text += (text.empty() ? "" : "\n") + table.title + "\n";
    for (const auto& row : table.rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        text += table.alignment[i] == 'r' ? fmt::format("  {:>{}}", row[i], widths[i])
                                          : fmt::format("  {:<{}}", row[i], widths[i]);
      }
      text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
  }
  return text;
}

}  // namespace bloomfront
