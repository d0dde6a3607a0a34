#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "filter/logs/text.h"
#include "filter/replay/report_tables.h"
#include "filter/replay/svg_chart.h"

namespace bloomfront {
namespace {

constexpr std::size_t kChartColours = 6;

constexpr std::string_view kReportHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bloomfront replay</title>
<style>
:root { color-scheme: light dark; --rule: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.05rem; margin: 1.8rem 0 .4rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem 1.5rem .2rem 0; border-bottom: 1px solid var(--rule); vertical-align: top; }
.l { text-align: left; }
.l:last-child { overflow-wrap: anywhere; min-width: 14rem; }
.r { text-align: right; white-space: nowrap; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 0 2rem; }
.pair p { margin: 0 0 .5rem; opacity: .75; }
svg text { font-size: 12px; fill: currentColor; }
.grid { stroke: var(--rule); }
polyline { fill: none; stroke: var(--colour); stroke-width: 2; stroke-linejoin: round; }
.dashed { stroke-dasharray: 5 4; stroke-width: 1.2; }
.dotted { stroke-dasharray: .1 5; stroke-linecap: round; stroke-width: 2.5; }
.key { border-left: 1.2rem solid var(--colour); padding: 0 1.2rem 0 .4rem; }
.c0 { --colour: #2b7bd0; } .c1 { --colour: #dd7511; } .c2 { --colour: #13a073; }
.c3 { --colour: #c45ba0; } .c4 { --colour: #8a6fe0; } .c5 { --colour: #8c8c3a; }
</style>
<h1>bloomfront replay</h1>
)";

std::string html_text(const std::string& text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string html_table(const ReportTable& table) {
  const auto row_of = [&](const std::vector<std::string>& cells, const char* tag) {
    std::string row = "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      row +=
          fmt::format("<{0} class=\"{1}\">{2}</{0}>", tag, table.alignment[i], html_text(cells[i]));
    }
    return row + "</tr>\n";
  };
  std::string html = "<section><h2>" + html_text(table.title) + "</h2><table>\n";
  if (!table.header.empty()) html += row_of(table.header, "th");
  for (const auto& row : table.rows) html += row_of(row, "td");
  return html + "</table></section>\n";
}

// A line of `value` over the history of each trial. Points without a value are left out.
template <typename Value>
void add_lines(SvgChart& chart, const ReplayReport& report, const char* style, Value value) {
  for (std::size_t i = 0; i < report.trials.size(); ++i) {
    SvgChart::Line line{.css_class = fmt::format("c{} {}", i % kChartColours, style)};
    for (const ReplayPoint& point : report.trials[i].history) {
      const std::optional<double> y = value(report.trials[i], point);
      if (y) line.points.emplace_back(static_cast<double>(point.distinct), *y);
    }
    chart.lines.push_back(std::move(line));
  }
}

std::string html_charts(const ReplayReport& report) {
  SvgChart error{.format_y = format_error_rate, .logarithmic = true};
  add_lines(error, report, "dashed", [](auto& trial, auto&) { return trial.filter.error_rate; });
  add_lines(error, report, "", [](auto&, auto& point) { return point.error_rate; });
  add_lines(error, report, "dotted", [](auto&, auto& point) -> std::optional<double> {
    if (point.refused == 0) return std::nullopt;
    return static_cast<double>(point.refused) / static_cast<double>(point.distinct);
  });
  SvgChart memory{
      .format_y = [](double y) { return format_bytes({static_cast<std::uint64_t>(y)}); }};
  add_lines(memory, report, "",
            [](auto&, auto& point) { return static_cast<double>(point.bytes.count); });
  SvgChart drops{.format_y = [](double y) { return format_count(static_cast<std::uint64_t>(y)); }};
  add_lines(drops, report, "dashed",
            [](auto&, auto& point) { return point.predicted_false_drops; });
  add_lines(drops, report, "",
            [](auto&, auto& point) { return static_cast<double>(point.refused); });

  std::string keys;
  for (std::size_t i = 0; i < report.trials.size() && report.trials.size() > 1; ++i) {
    keys += fmt::format("<span class=\"key c{}\">{}</span> ", i % kChartColours,
                        html_text(visible(report.trials[i].name)));
  }
  const auto figure = [&](const char* title, const char* caption, const SvgChart& chart) {
    return fmt::format("<section><h2>{}</h2><p>{}</p>{}<div>{}</div></section>\n", title, caption,
                       chart.svg(title), keys);
  };
  return figure("Error rate", "Solid: for the next URL. Dotted: measured so far. Dashed: allowed.",
                error) +
         figure("Filter memory", "Without the second copy that a fold holds for a while.", memory) +
         figure("New URLs refused", "Solid: measured. Dashed: predicted.", drops);
}

}  // namespace

std::string report_as_html(const ReplayReport& report) {
  const std::vector<ReportTable> tables = report_tables(report);
  std::string html(kReportHead);
  html += html_table(tables[0]) + "<div class=\"pair\">\n" + html_table(tables[1]) +
          html_charts(report) + "</div>\n";
  for (std::size_t i = kSummaryTables; i < tables.size(); ++i) html += html_table(tables[i]);
  return html + "</html>\n";
}

}  // namespace bloomfront
