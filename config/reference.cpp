#include "config/reference.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <set>

#include "config/help.h"

namespace bloomfront {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + absl::StrReplaceAll(std::string(text), {{"\\", "\\e"},
                                                         {"-", "\\-"},
                                                         {"'", "\\(aq"},
                                                         {"`", "\\(ga"},
                                                         {"^", "\\(ha"},
                                                         {"~", "\\(ti"},
                                                         {"\n", "\n.PP\n\\&"}});
}

std::string roff_title(std::string_view name, int section, std::string_view summary) {
  return fmt::format(".TH {} {} \"\" \"bloomfront {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n",
                     absl::AsciiStrToUpper(std::string(name)), section, version(), name, summary);
}

std::string roff_entry(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string roff_command(const Command& command) {
  std::string page =
      fmt::format("{}.\n.PP\n{}\n", roff(command.summary), roff(command.description));
  for (const Flag& flag : plain_flags(command)) page += roff_entry(flag_label(flag), flag.help);
  if (!command.sections.empty()) {
    page += ".PP\nTakes these sections of\n.BR bloomfront.ini (5)\nas flags:";
    for (const std::string_view section : command.sections) page += fmt::format(" [{}]", section);
    page += ".\n";
  }
  for (const Example& example : command.examples) {
    page += fmt::format(".PP\n{}:\n.IP\n.EX\n{}\n.EE\n", roff(example.purpose), roff(example.line));
  }
  return page;
}

// The arm of a shell `case` that gives the words to offer for one command.
std::string completion_arm(const std::string& pattern, const Command& command) {
  std::string names = "--help";
  std::string values;
  for (const Flag& flag : every_flag(command)) {
    names += fmt::format(" --{}", flag.name);
    const Setting* setting = find_setting(flag.name);
    if (setting && !setting->choices.empty()) {
      values += fmt::format("        --{}) words='", flag.name);
      for (const std::string_view choice : setting->choices) values += fmt::format("{} ", choice);
      values += "' ;;\n";
    }
  }
  return fmt::format(
      "    {})\n      case $3 in\n{}        *) [[ $2 == -* ]] && words='{}' ;;\n      esac ;;\n",
      pattern, values, names);
}

}  // namespace

std::string manual_page(const Command& program, const std::vector<Command>& commands) {
  std::string page = roff_title(program.name, 1, program.summary);
  page += ".SH SYNOPSIS\n" + roff(usage_line(program, program)) + "\n.SH DESCRIPTION\n";
  page += roff_command(program);
  if (!commands.empty()) page += ".SH COMMANDS\n";
  for (const Command& command : commands) {
    page += fmt::format(".SS {}\n{}", roff(usage_line(program, command)), roff_command(command));
  }
  return page + ".SH EXIT STATUS\n" + roff_entry("0", "Done, even if some pages failed.") +
         roff_entry("1", "The job could not be done.") + roff_entry("2", "Bad usage or settings.") +
         roff_entry("130", "Interrupted.") +
         fmt::format(".SH SEE ALSO\n.BR {} (1),\n.BR bloomfront.ini (5)\n",
                     commands.empty() ? "bloomfront" : "bloomfront\\-worker");
}

std::string bash_completion(const Command& program, const std::vector<Command>& commands) {
  std::string arms;
  std::set<std::string> first_words{"--help", "--version", "help"};
  std::map<std::string, std::string> second_words;
  for (const Command& command : commands) {
    const std::string name(command.name);
    const std::size_t space = name.find(' ');
    first_words.insert(name.substr(0, space));
    if (space != std::string::npos) second_words[name.substr(0, space)] += name.substr(space);
    arms += completion_arm(fmt::format("'{} '*", name), command);
  }
  for (const auto& [first, seconds] : second_words) {
    arms += fmt::format("    '{} ') words='{}' ;;\n", first, seconds);
  }
  arms += commands.empty()
              ? completion_arm("*", program)
              : fmt::format("    ' ' | 'help ') words='{}' ;;\n", absl::StrJoin(first_words, " "));
  return fmt::format(R"(# shellcheck shell=bash
_{0}() {{
  local words=
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{1}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{0} {0}
)",
                     program.name, arms);
}

std::string settings_manual_page() {
  std::string page = roff_title("bloomfront.ini", 5, "Settings of a crawl");
  page += ".SH DESCRIPTION\n" +
          roff(
              "A file given to --config holds \"key = value\" lines under [section] headings. Each "
              "key outside [host NAME] is also the flag --section.key, which wins over the file. A "
              "later file wins over an earlier one, and replaces whole lists.\n"
              "Names may have any letter case, and _ for -. A comment starts with # or ; at the "
              "start of a line or after a space; quotes keep a value whole. Paths are relative to "
              "the file. The value none lifts a limit or empties a list.\n"
              "Write counts as 250k, 1e9 or 1,000,000; sizes as 64MB or 2GiB; durations as 500ms, "
              "30s, 5m, 1h or 7d, where a bare number is seconds.") +
          '\n';
  std::string_view section;
  for (const Setting& setting : declared_settings()) {
    if (setting.section() != section) page += fmt::format(".SS [{}]\n", setting.heading());
    section = setting.section();
    page += roff_entry(fmt::format("{} = {}", setting.name(), setting.value_name),
                       setting_description(setting));
  }
  return page + ".SH SEE ALSO\n.BR bloomfront (1)\n";
}

std::string settings_tables() {
  std::string text;
  std::string_view section;
  for (const Setting& setting : declared_settings()) {
    if (setting.section() != section) {
      text += fmt::format(
          "\n### `[{}]`\n\n| key | default | takes | meaning |\n| --- | --- | --- | --- |\n",
          setting.heading());
    }
    section = setting.section();
    text +=
        fmt::format("| `{}` | `{}` | {}{} | {} |\n", setting.name(), setting.default_value,
                    setting.range.empty() ? setting.value_name : setting.range,
                    setting.repeatable ? ", repeatable" : "",
                    absl::StrReplaceAll(std::string(setting.help), {{"*", "\\*"}, {"|", "\\|"}}));
  }
  return text;
}

}  // namespace bloomfront
