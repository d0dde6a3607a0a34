#include "config/help.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace bloomfront {
namespace {

constexpr std::size_t kHelpWidth = 80;
constexpr std::size_t kFlagColumn = 26;

// `label`, then `text` wrapped in a column that starts at `indent`.
std::string labelled(const std::string& label, std::string_view text, std::size_t indent) {
  std::string done;
  std::string line = label;
  const auto end_line = [&] {
    done += line + '\n';
    line.clear();
  };
  if (!line.empty() && line.size() + 2 > indent) end_line();
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ', absl::SkipEmpty());
  for (const std::string& word : words) {
    if (line.size() > indent && line.size() + 1 + word.size() > kHelpWidth) end_line();
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  end_line();
  return done;
}

std::string introduction(const std::string& usage, const Command& command) {
  std::string text = fmt::format("Usage: {}\n\n{}.\n", usage, command.summary);
  const std::vector<std::string> paragraphs =
      absl::StrSplit(std::string(command.description), '\n', absl::SkipEmpty());
  for (const std::string& paragraph : paragraphs) text += '\n' + labelled("", paragraph, 0);
  return text;
}

std::string example_list(const Command& command) {
  std::string text;
  for (const Example& example : command.examples) {
    text += fmt::format("\n  # {}\n  {}\n", example.purpose, example.line);
  }
  return text.empty() ? text : "\nExamples:" + text;
}

bool takes(const Command& command, const Setting& setting) {
  return std::find(command.sections.begin(), command.sections.end(), setting.section()) !=
         command.sections.end();
}

Flag as_flag(const Setting& setting) {
  return {setting.key, setting.value_name, setting.help, setting.repeatable};
}

}  // namespace

std::vector<Flag> plain_flags(const Command& command) {
  std::vector<Flag> flags = command.flags;
  const bool describes_config = std::any_of(flags.begin(), flags.end(),
                                            [](const Flag& flag) { return flag.name == "config"; });
  if (!command.sections.empty() && !describes_config) {
    flags.push_back({"config", "FILE",
                     "Read settings from this INI file. Repeatable. Flags win over files.", true});
  }
  if (command.json) flags.push_back({"json", "", "Print the result as one JSON object."});
  return flags;
}

std::vector<Flag> every_flag(const Command& command) {
  std::vector<Flag> flags = plain_flags(command);
  for (const Setting& setting : declared_settings()) {
    if (takes(command, setting)) flags.push_back(as_flag(setting));
  }
  return flags;
}

std::string usage_line(const Command& program, const Command& command) {
  std::string line(program.name);
  if (command.name != program.name) line += fmt::format(" {}", command.name);
  if (!command.operands.usage.empty()) line += fmt::format(" {}", command.operands.usage);
  return plain_flags(command).empty() ? line : line + " [FLAGS]";
}

std::string flag_label(const Flag& flag) {
  return fmt::format("{}--{}{}{}", flag.letter ? fmt::format("-{}, ", flag.letter) : "", flag.name,
                     flag.value.empty() ? "" : " ", flag.value);
}

std::string setting_description(const Setting& setting) {
  return fmt::format("{}{}{} Default: {}.", setting.help, setting.repeatable ? " Repeatable." : "",
                     setting.range.empty() ? "" : " Takes " + setting.range + '.',
                     setting.default_value);
}

std::string command_help(const Command& program, const Command& command) {
  std::string text = introduction(usage_line(program, command), command) + example_list(command);
  text += "\nFlags:\n";
  for (const Flag& flag : plain_flags(command)) {
    text += labelled("  " + flag_label(flag), flag.help, kFlagColumn);
  }
  text += labelled("  -h, --help", "Show this help.", kFlagColumn);
  std::string_view section;
  for (const Setting& setting : declared_settings()) {
    if (!takes(command, setting)) continue;
    if (setting.section() != section)
      text += fmt::format("\nSettings under [{}]:\n", setting.section());
    section = setting.section();
    text +=
        labelled("  " + flag_label(as_flag(setting)), setting_description(setting), kFlagColumn);
  }
  return text;
}

std::string program_help(const Command& program, const std::vector<Command>& commands) {
  std::string text = introduction(usage_line(program, program), program);
  text += "\nCommands:\n";
  for (const Command& command : commands) {
    text += labelled(fmt::format("  {}", command.name), command.summary, 19);
  }
  return text + example_list(program) +
         fmt::format(
             "\n`{0} COMMAND --help` describes a command; `{0} --version`\nprints the version.\n",
             program.name);
}

}  // namespace bloomfront
