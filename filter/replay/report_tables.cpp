#include "filter/replay/report_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "filter/logs/text.h"

namespace bloomfront {
namespace {

std::string format_expected(double drops) {
  if (drops >= 100) return format_count(static_cast<std::uint64_t>(drops));
  return fmt::format("{:.2g}", drops);
}

std::string shortened(std::string_view text) {
  constexpr std::size_t kShown = 160;
  return text.size() <= kShown ? std::string(text) : std::string(text.substr(0, kShown)) + "...";
}

ReportTable input_table(const ReplayReport& report) {
  constexpr std::size_t kFilesShown = 10;
  ReportTable table{.title = "Read", .alignment = "ll"};
  for (std::size_t i = 0; i < std::min(report.files.size(), kFilesShown); ++i) {
    table.rows.push_back({"log", report.files[i].name + ": " + report.files[i].description});
  }
  if (report.files.size() > kFilesShown) {
    table.rows.push_back({"", fmt::format("and {} more", report.files.size() - kFilesShown)});
  }
  table.rows.push_back({"lines", format_count(report.lines)});
  table.rows.push_back({"URLs", format_count(report.urls)});
  table.rows.push_back({"invalid", format_count(report.invalid)});
  if (report.overlong > 0)
    table.rows.push_back({"of which over-long", format_count(report.overlong)});
  for (const std::string& note : report.notes) table.rows.push_back({"note", note});
  return table;
}

ReportTable result_table(const ReplayReport& report) {
  ReportTable table{.title = "Result", .alignment = 'l' + std::string(report.trials.size(), 'r')};
  const auto add = [&](const char* label,
                       const std::function<std::string(const TrialReport&)>& cell) {
    std::vector<std::string>& row = table.rows.emplace_back(1, label);
    for (const TrialReport& trial : report.trials) row.push_back(cell(trial));
  };
  const bool expires = std::any_of(report.trials.begin(), report.trials.end(),
                                   [](const TrialReport& trial) { return trial.expires; });
  const bool some_late =
      std::any_of(report.trials.begin(), report.trials.end(),
                  [](const TrialReport& trial) { return trial.admitted_late > 0; });
  add("settings", [](auto& trial) { return trial.name; });
  table.header = std::move(table.rows[0]);
  table.rows.clear();
  add("distinct URLs", [](auto& trial) { return format_count(trial.distinct); });
  add("admitted", [](auto& trial) { return format_count(trial.admitted); });
  if (expires)
    add("of which after expiry", [](auto& trial) { return format_count(trial.readmitted); });
  add("wrongly admitted", [](auto& trial) { return format_count(trial.false_admits); });
  add("wrongly dropped", [](auto& trial) { return format_count(trial.false_drops); });
  if (some_late) {
    add("refused, but admitted later",
        [](auto& trial) { return format_count(trial.admitted_late); });
  }
  add(some_late ? "predicted, of both" : "predicted drops",
      [](auto& trial) { return format_expected(trial.gate.predicted_false_drops); });
  add("measured error", [](auto& trial) { return format_error_rate(trial.measured_error()); });
  add("predicted error", [](auto& trial) { return format_error_rate(trial.predicted_error()); });
  add("error allowed", [](auto& trial) { return format_error_rate(trial.filter.error_rate); });
  add("filter memory", [](auto& trial) { return format_bytes(trial.gate.bytes); });
  if (expires) {
    add("of which expiring", [](auto& trial) { return format_bytes(trial.gate.expiring.bytes); });
  }
  add("memory at its peak", [](auto& trial) { return format_bytes(trial.peak_bytes); });
  add("stages", [](auto& trial) { return format_count(trial.gate.chain.stages.size()); });
  return table;
}

ReportTable stage_table(const TrialReport& trial, const std::string& suffix) {
  ReportTable table{.title = "Stages" + suffix,
                    .alignment = "lrrrr",
                    .header = {"stage", "capacity", "URLs", "memory", "error now"}};
  const auto add = [&](const std::string& name, const auto& stage) {
    table.rows.push_back({name, format_count(stage.capacity), format_count(stage.keys),
                          format_bytes(stage.bytes), format_error_rate(stage.error_rate)});
  };
  for (const StageStats& stage : trial.gate.chain.stages) {
    add(std::to_string(table.rows.size() + 1), stage);
  }
  if (trial.gate.expiring.capacity > 0) add("expiring", trial.gate.expiring);
  return table;
}

ReportTable example_table(const std::string& title, const std::vector<LineExample>& examples,
                          std::uint64_t total) {
  ReportTable table{.title = title, .alignment = "lll"};
  if (total > examples.size()) {
    table.title += fmt::format(" (the first {} of {})", examples.size(), format_count(total));
  }
  for (const LineExample& example : examples) {
    auto& row = table.rows.emplace_back(1, fmt::format("{}:{}", example.file, example.line));
    if (!example.reason.empty()) row.push_back(example.reason);
    row.push_back(shortened(example.text));
  }
  return table;
}

ReportTable host_table(const ReplayReport& report) {
  ReportTable table{
      .title = "Busiest hosts", .alignment = "lrr", .header = {"host", "URLs", "share"}};
  for (const HostCount& host : report.hosts) {
    table.rows.push_back({shortened(host.host), format_count(host.urls),
                          fmt::format("{:.1f}%", 100.0 * host.urls / report.urls)});
  }
  return table;
}

ReportTable parameter_table(const ReplayReport& report) {
  ReportTable table{.title = "Query parameters that cause most distinct URLs",
                    .alignment = "lrr",
                    .header = {"parameter", "distinct URLs with it", "fewer without it"}};
  for (const ParameterCount& parameter : report.parameters) {
    table.rows.push_back({parameter.name.empty() ? "(no name)" : shortened(parameter.name),
                          format_count(parameter.distinct), format_count(parameter.extra)});
  }
  return table;
}

}  // namespace

std::vector<ReportTable> report_tables(const ReplayReport& report) {
  std::vector<ReportTable> tables{input_table(report), result_table(report)};
  for (const TrialReport& trial : report.trials) {
    const std::string suffix = report.trials.size() > 1 ? " with " + trial.name : "";
    tables.push_back(stage_table(trial, suffix));
    tables.push_back(example_table("Wrongly dropped" + suffix, trial.dropped, trial.false_drops));
  }
  tables.push_back(example_table("Invalid lines", report.invalid_examples, report.invalid));
  tables.push_back(host_table(report));
  tables.push_back(parameter_table(report));
  std::erase_if(tables, [](const ReportTable& table) { return table.rows.empty(); });
  for (ReportTable& table : tables) {
    table.title = visible(table.title);
    for (std::string& cell : table.header) cell = visible(cell);
    for (auto& row : table.rows) {
      for (std::string& cell : row) cell = visible(cell);
    }
  }
  return tables;
}

std::string format_error_rate(double rate) {
  if (rate == 0) return "0";
  if (rate >= 1e-4) return fmt::format("{:.3g}%", rate * 100);
  std::string text = fmt::format("{:.2g}", rate);
  if (const std::size_t zero = text.find("e-0"); zero != text.npos) text.erase(zero + 2, 1);
  return text;
}

}  // namespace bloomfront
