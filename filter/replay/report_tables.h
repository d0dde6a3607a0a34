#pragma once

#include <string>
#include <vector>

#include "filter/replay/replay_report.h"

namespace bloomfront {

// One part of a report, the same on a terminal and on a page. All of its text is visible().
struct ReportTable {
  std::string title;
  std::string alignment;  // "l" or "r" for each column.
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

// What was read and what each trial did, and then the details.
inline constexpr std::size_t kSummaryTables = 2;
[[nodiscard]] std::vector<ReportTable> report_tables(const ReplayReport& report);

// "1e-9" or "0.25%".
[[nodiscard]] std::string format_error_rate(double rate);

}  // namespace bloomfront
