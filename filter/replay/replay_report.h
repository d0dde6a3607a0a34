#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "filter/logs/log_options.h"
#include "filter/seen/gate.h"

namespace bloomfront {

// Text in a report is as the log had it, and may hold any bytes.
struct LineExample {
  static constexpr std::size_t kLongestText = 2000;

  std::string file;
  std::uint64_t line = 0;
  std::string text;
  std::string reason;
};

// Totals from the start of a replay up to some point in it.
struct ReplayPoint {
  std::uint64_t distinct = 0;
  std::uint64_t refused = 0;  // New URLs, whether or not they were admitted later.
  double predicted_false_drops = 0;
  double error_rate = 0;  // The predicted chance that the next new URL is dropped.
  Bytes bytes;
};

// What one set of settings did with the logs.
struct TrialReport {
  std::string name;
  FilterOptions filter;  // With the seed that was used.
  bool expires = false;
  std::uint64_t distinct = 0;
  std::uint64_t admitted = 0;
  std::uint64_t readmitted = 0;   // Of those, admitted again after they had expired.
  std::uint64_t false_drops = 0;  // Distinct URLs that were refused when they should not have been.
  // Refused at first, and admitted when offered again: a fold draws new bits. No prediction can
  // know of such second chances, so it is of these and the false drops together.
  std::uint64_t admitted_late = 0;
  std::uint64_t false_admits = 0;  // Admitted when they should not have been.
  GateStats gate;
  Bytes peak_bytes;
  std::vector<LineExample> dropped;
  std::vector<ReplayPoint> history;

  [[nodiscard]] double measured_error() const {
    return share_of_new(static_cast<double>(false_drops + admitted_late));
  }
  [[nodiscard]] double predicted_error() const { return share_of_new(gate.predicted_false_drops); }
  [[nodiscard]] double share_of_new(double drops) const {
    return drops == 0 ? 0 : drops / static_cast<double>(admitted + false_drops);
  }
};

struct HostCount {
  std::string host;
  std::uint64_t urls = 0;
};

struct ParameterCount {
  std::string name;            // Empty for those without "=".
  std::uint64_t distinct = 0;  // URLs that have it.
  std::uint64_t extra = 0;     // How many fewer URLs there would be without it.
};

struct ReplayReport {
  struct File {
    std::string name;
    LogFormat format{};
    std::string description;
    bool is_pipe = false;  // It cannot be read again.
  };
  std::vector<File> files;
  std::uint64_t lines = 0;  // All, headers and comments too.
  std::uint64_t urls = 0;
  std::uint64_t invalid = 0;
  std::uint64_t overlong = 0;  // Of the invalid lines.
  std::uint64_t untimed = 0;   // URLs without a time, where expiry needs one.
  std::vector<LineExample> invalid_examples;
  std::vector<HostCount> hosts;
  std::vector<ParameterCount> parameters;
  std::vector<TrialReport> trials;
  std::vector<std::string> notes;  // Warnings for the user.
};

// For a terminal, with no control characters but line ends.
[[nodiscard]] std::string report_as_text(const ReplayReport& report);
// One page that loads nothing and runs no script.
[[nodiscard]] std::string report_as_html(const ReplayReport& report);

}  // namespace bloomfront
