#include "filter/replay/replay.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <system_error>

#include "config/json_writer.h"
#include "frontier/cli/commands.h"

namespace bloomfront {
namespace {

template <typename Item, typename Convert>
std::vector<JsonObject> json_list(const std::vector<Item>& items, Convert convert) {
  std::vector<JsonObject> list(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) convert(list[i], items[i]);
  return list;
}

void add_example(JsonObject& json, const LineExample& example) {
  json.add("file", example.file).add("line", example.line).add("text", example.text);
  if (!example.reason.empty()) json.add("reason", example.reason);
}

void add_trial(JsonObject& json, const TrialReport& trial) {
  json.add("config", trial.name)
      .add("distinct", trial.distinct)
      .add("admitted", trial.admitted)
      .add("readmitted", trial.readmitted)
      .add("false_drops", trial.false_drops)
      .add("admitted_late", trial.admitted_late)
      .add("false_admits", trial.false_admits)
      .add("predicted_false_drops", trial.gate.predicted_false_drops)
      .add("measured_error_rate", trial.measured_error())
      .add("predicted_error_rate", trial.predicted_error())
      .add("filter_bytes", trial.gate.bytes.count)
      .add("peak_filter_bytes", trial.peak_bytes.count)
      .add("expiring_bytes", trial.gate.expiring.bytes.count)
      .add("stages", trial.gate.chain.stages.size())
      .add("stage_details", json_list(trial.gate.chain.stages,
                                      [](JsonObject& row, const StageStats& stage) {
                                        row.add("capacity", stage.capacity)
                                            .add("count", stage.keys)
                                            .add("bytes", stage.bytes.count)
                                            .add("error_rate", stage.error_rate);
                                      }))
      .add("false_drop_examples", json_list(trial.dropped, add_example));
}

// The first trial's keys stand at the top, so that one config needs no look into a list.
std::string report_as_json(const ReplayReport& report) {
  const auto add_file = [](JsonObject& row, const ReplayReport::File& file) {
    row.add("file", file.name).add("format", name_of(file.format)).add("read_as", file.description);
  };
  const auto add_host = [](JsonObject& row, const HostCount& host) {
    row.add("host", host.host).add("urls", host.urls);
  };
  const auto add_parameter = [](JsonObject& row, const ParameterCount& parameter) {
    row.add("name", parameter.name)
        .add("distinct", parameter.distinct)
        .add("extra", parameter.extra);
  };
  JsonObject json;
  json.add("format", name_of(report.files[0].format))
      .add("lines", report.lines)
      .add("urls", report.urls)
      .add("invalid", report.invalid)
      .add("overlong", report.overlong)
      .add("untimed", report.untimed);
  add_trial(json, report.trials[0]);
  if (report.trials.size() > 1) json.add("configs", json_list(report.trials, add_trial));
  json.add("files", json_list(report.files, add_file))
      .add("invalid_examples", json_list(report.invalid_examples, add_example))
      .add("hosts", json_list(report.hosts, add_host))
      .add("parameters", json_list(report.parameters, add_parameter))
      .add("notes", report.notes);
  return json.str() + '\n';
}

[[noreturn]] void fail_to_write_page(const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path);
}

// Before the replay, so that a slip costs neither a long run nor the file that it names.
void check_page_path(const std::string& path) {
  std::string start(9, '\0');
  if (std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > 0 &&
      !path.ends_with(".html") && !path.ends_with(".htm") &&
      (std::ifstream(path).read(start.data(), 9), start != "<!doctype")) {
    throw std::invalid_argument("--report would overwrite " + path + "; name an .html file");
  }
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (::access(std::filesystem::exists(path) ? path.c_str() : folder.c_str(), W_OK) != 0) {
    fail_to_write_page(path);
  }
}

int run_replay(const Arguments& arguments) {
  ReplayOptions options{.paths = arguments.operands(),
                        .log = log_options(arguments),
                        .progress = !arguments.has("quiet")};
  for (const Configuration& configuration : arguments.alternatives()) {
    const Settings& settings = configuration.settings();
    options.trials.push_back(
        {configuration.name(), settings.filter, settings.expiry, settings.url});
  }
  const std::optional<std::uint64_t> most_drops = arguments.count("max-false-drops");
  const std::optional<std::string> page = arguments.text("report");
  if (page) check_page_path(*page);

  const ReplayReport report = replay(options);
  std::fputs((arguments.json() ? report_as_json(report) : report_as_text(report)).c_str(), stdout);
  if (page && !(std::ofstream(*page) << report_as_html(report) << std::flush)) {
    fail_to_write_page(*page);
  }
  if (report.urls == 0 && report.invalid > 0) {
    throw std::runtime_error("no line held an http(s) URL; --format, --column or --base may help");
  }
  for (const TrialReport& trial : report.trials) {
    if (!most_drops || trial.false_drops <= *most_drops) continue;
    throw std::runtime_error(fmt::format(
        "{} URLs were wrongly dropped with {}, over --max-false-drops {}; lower filter.error-rate",
        format_count(trial.false_drops), trial.name, *most_drops));
  }
  return 0;
}

}  // namespace

std::vector<Flag> with_log_flags(std::vector<Flag> flags) {
  flags.insert(
      flags.begin(),
      {{"base", "URL", "The site that the paths of an access log belong to."},
       {"format", "FORMAT",
        "One of list, csv, tsv, jsonl, access, heritrix, cdx, cdxj, scrapy and squid. By default "
        "it is told from the first lines."},
       {"column", "NAME", "The column or JSON field that holds the URL, by name or number."}});
  return flags;
}

LogOptions log_options(const Arguments& arguments) {
  const std::optional<std::string> format = arguments.text("format");
  return {.format = format ? std::optional(parse_log_format(*format)) : std::nullopt,
          .column = arguments.text("column").value_or(""),
          .time_column = arguments.text("time-column").value_or(""),
          .base = arguments.text("base").value_or("")};
}

Command replay_command() {
  return {
      .name = "replay",
      .summary = "Run logs through the filter, and count its mistakes",
      .description =
          "Shows how much memory a crawl of the logs' URLs needs, and which of them it would "
          "lose. It reads lists, tables, JSON Lines, access logs and the logs of crawlers, "
          "plain or in gzip or zstd, and fetches nothing.\n"
          "Several --config files are compared in one pass.",
      .operands = {"[LOG...]", 0, Operands::kMany},
      .flags = with_log_flags(
          {{"time-column", "NAME", "The one that holds the time, which expiry rules go by."},
           {"report", "FILE", "Also write an HTML page with charts."},
           {"max-false-drops", "N", "Exit with status 1 if more URLs are wrongly dropped."},
           {"quiet", "", "Show no progress.", false, 'q'}}),
      .sections = {"filter", "expiry", "url"},
      .json = true,
      .examples = {{"Last month's requests",
                    "bloomfront replay access.log.*.gz --base https://example.org"},
                   {"Two settings side by side",
                    "bloomfront replay crawl.log --config a.ini --config b.ini --report r.html"}},
      .run = run_replay};
}

}  // namespace bloomfront
