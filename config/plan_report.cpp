#include "config/plan_report.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "config/declarations.h"
#include "config/ini.h"
#include "config/values.h"
#include "filter/bloom/file.h"

namespace bloomfront {
namespace {

std::string_view layout_name(const Plan& plan) {
  return find_setting("filter.layout")->choices[static_cast<int>(plan.filter.layout)];
}

std::string_view expiring_name(const Plan& plan) {
  return find_setting("expiry.filter")->choices[static_cast<int>(plan.expiry.filter)];
}

std::string drops_text(double drops) {
  return drops >= 10 ? format_count(std::llround(drops)) : fmt::format("{:.2g}", drops);
}

double bits_a_url(const Plan& plan) { return 8.0 * plan.filter_bytes.count / plan.workload.urls; }

std::string stage_table(const Plan& plan) {
  const auto row = [](const auto&... cells) {
    return fmt::format("{:<9}{:>19}{:>19}{:>10}{:>8}{:>12}\n", cells...);
  };
  std::string table = plan.shards > 1 ? fmt::format("Each of {} shards:\n", plan.shards) : "";
  table += row("stage", "capacity", "URLs", "memory", "hashes", "error rate");
  int number = 0;
  for (const StageStats& stage : plan.chain.stages) {
    table += row(++number, format_count(stage.capacity), format_count(stage.keys),
                 format_bytes(stage.bytes), stage.hashes, fmt::format("{:.1e}", stage.error_rate));
  }
  if (const ExpiringStats& expiring = plan.expiring; expiring.keys > 0) {
    table += row(expiring_name(plan), format_count(expiring.capacity), format_count(expiring.keys),
                 format_bytes(expiring.bytes), "", fmt::format("{:.1e}", expiring.error_rate));
  }
  return table;
}

std::string shards_text(const Plan& plan) {
  const std::string limit = fmt::format("filter.max-memory = {}", format_bytes(plan.limit));
  if (plan.shards_needed == 1) return "one frontier is enough, with " + limit;
  if (plan.shards_needed == 0)
    return fmt::format("more than {} with {}", format_count(kMaxShards), limit);
  return fmt::format("{}, each with {}", plan.shards_needed, limit);
}

std::string rules_as_ini(const Plan& plan) {
  std::string text;
  if (plan.workload.expiring > 0 || !plan.expiry.rules.empty()) {
    text += fmt::format("\n[expiry]\nfilter = {}\n", expiring_name(plan));
  }
  for (const ExpiryRule& rule : plan.expiry.rules) {
    text += "rule = " + quote_for_ini(spell_duration(rule.lifetime) + ' ' + rule.pattern) + '\n';
  }
  if (plan.url != KeyRules{}) text += "\n[url]\n";
  if (plan.url.sort_query) text += "sort-query = true\n";
  for (const std::string& name : plan.url.drop_params) {
    text += "drop-param = " + quote_for_ini(name) + '\n';
  }
  return text;
}

// Whether all that `file` says, beside the sizes that a plan chooses, is in the plan too.
bool can_be_replaced(const std::string& file, const Plan& plan) {
  try {
    const Configuration old({file});
    const auto is_kept = [&](const Assignment& assignment) {
      if (assignment.key.starts_with("url.")) return old.settings().url == plan.url;
      if (assignment.key == "expiry.rule") return old.settings().expiry.rules == plan.expiry.rules;
      return assignment.key.starts_with("filter.") || assignment.key == "expiry.filter" ||
             assignment.key == "cluster.shards";
    };
    return std::all_of(old.assignments().begin(), old.assignments().end(), is_kept);
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace

std::string plan_as_text(const Plan& plan) {
  std::string text =
      fmt::format("{} URLs, with filter.capacity = {} and filter.error-rate = {}\n\n{}\n",
                  format_count(plan.workload.urls), format_count(plan.filter.capacity),
                  spell_number(plan.filter.error_rate), stage_table(plan));
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<13}{}\n", label, value);
  };
  line("Memory",
       fmt::format("{}, or {:.1f} bits a URL{}", format_bytes(plan.filter_bytes), bits_a_url(plan),
                   plan.peak_bytes > plan.filter_bytes
                       ? fmt::format("; {} at the peak of a fold", format_bytes(plan.peak_bytes))
                       : ""));
  line("Wrong drops", drops_text(plan.false_drops) + " expected in the whole crawl");
  line("Exact set",
       fmt::format("{} as {}-byte strings, or {} as 128-bit hashes", format_bytes(plan.string_set),
                   plan.workload.url_length, format_bytes(plan.fingerprint_set)));
  line("Disk", fmt::format("{} of state, up to {} of queue and {} of crawl.jsonl,",
                           format_bytes(plan.state_disk), format_bytes(plan.queue_disk),
                           format_bytes(plan.log_disk)));
  line("", "and the pages themselves");
  line("Shards", shards_text(plan));
  if (plan.stops_at) {
    text += fmt::format("\nAs set, the crawl stops near {} URLs, at filter.max-memory.\n",
                        format_count(*plan.stops_at));
  }
  return text;
}

JsonObject plan_as_json(const Plan& plan) {
  std::vector<JsonObject> stages;
  stages.reserve(plan.chain.stages.size());
  for (const StageStats& stage : plan.chain.stages) {
    stages.push_back(JsonObject()
                         .add("capacity", stage.capacity)
                         .add("count", stage.keys)
                         .add("bytes", stage.bytes.count)
                         .add("hashes", stage.hashes)
                         .add("error_rate", stage.error_rate));
  }
  return JsonObject()
      .add("urls", plan.workload.urls)
      .add("expiring", plan.workload.expiring)
      .add("capacity", plan.filter.capacity)
      .add("target_error_rate", plan.filter.error_rate)
      .add("filter_bytes", plan.filter_bytes.count)
      .add("peak_bytes", plan.peak_bytes.count)
      .add("expiring_bytes", plan.expiring.bytes.count * plan.shards)
      .add("bits_per_url", bits_a_url(plan))
      .add("stages", stages.size())
      .add("stage_details", stages)
      .add("folds", plan.chain.folds)
      .add("error_rate", std::max(plan.chain.error_rate, plan.expiring.error_rate))
      .add("predicted_false_drops", plan.false_drops)
      .add("max_memory", plan.limit.count)
      .add("stops_at", plan.stops_at)
      .add("shards", plan.shards)
      .add("shards_needed",
           plan.shards_needed > 0 ? std::optional(plan.shards_needed) : std::nullopt)
      .add("state_disk_bytes", plan.state_disk.count)
      .add("queue_disk_bytes", plan.queue_disk.count)
      .add("log_disk_bytes", plan.log_disk.count)
      .add("string_set_bytes", plan.string_set.count)
      .add("fingerprint_set_bytes", plan.fingerprint_set.count);
}

std::string plan_as_ini(const Plan& plan) {
  const FilterOptions& filter = plan.filter;
  std::string text = fmt::format(
      "# Planned for {} URLs: {} of filter, and {} expected wrong drops.\n"
      "# Pass it as --config, after any other settings file.\n\n[filter]\n"
      "# One stage holds them all. More URLs add stages, as far as memory allows.\ncapacity = {}\n"
      "# The most that the chance of wrongly dropping a new URL may be.\nerror-rate = {}\n"
      "# The figures above hold for these values.\nlayout = {}\ngrowth = {}\ntightening = "
      "{}\nmax-stages = {}\n",
      format_count(plan.workload.urls), format_bytes(plan.filter_bytes),
      drops_text(plan.false_drops), filter.capacity, spell_number(filter.error_rate),
      layout_name(plan), spell_number(filter.growth), spell_number(filter.tightening),
      filter.max_stages);
  if (filter.seed) text += fmt::format("seed = {}\n", *filter.seed);
  if (filter.max_memory) {
    text += fmt::format(
        "# The crawl stops, resumably, before the filter passes this.\nmax-memory = {}\n",
        spell_bytes(*filter.max_memory));
  }
  text += rules_as_ini(plan);
  if (plan.shards > 1)
    text += fmt::format("\n[cluster]\n# The filter settings are for each shard.\nshards = {}\n",
                        plan.shards);
  return text;
}

void write_plan(const Plan& plan, const std::string& file) {
  if (std::filesystem::is_regular_file(file) && !can_be_replaced(file, plan)) {
    throw std::invalid_argument(fmt::format(
        "{} holds settings that this plan lacks, so it is left alone; write to another file, and "
        "give both as --config",
        file));
  }
  const std::string text = plan_as_ini(plan);
  File(file, O_WRONLY | O_CREAT | O_TRUNC).write_at(0, text.data(), text.size());
}

}  // namespace bloomfront
