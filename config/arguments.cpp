#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <stdexcept>

#include "config/command.h"
#include "config/declarations.h"
#include "config/help.h"
#include "config/text.h"
#include "config/values.h"

namespace bloomfront {
namespace {

namespace po = boost::program_options;

// Spells flags as they are declared, and gives "=true" to a true-or-false setting that no value
// follows.
std::vector<std::string> regularised(std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (!word->starts_with("--")) continue;
    const std::size_t end = std::min(word->find('='), word->size());
    word->replace(0, end, fold_name(word->substr(0, end)));
    const Setting* setting = find_setting(std::string_view(*word).substr(2));
    if (setting && setting->value_name == "BOOL" &&
        (word + 1 == words.end() || word[1].starts_with('-') ||
         word[1].find_first_of("./") != std::string::npos)) {
      *word += "=true";
    }
  }
  return words;
}

std::string unknown_flag(const std::string& word, const std::vector<Flag>& flags) {
  const std::string flag = word.substr(0, word.find('='));
  const std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  if (const Setting* setting = find_setting(name)) {
    return setting->section() == kHostSection
               ? flag + " is no flag; put it under [host NAME] in a --config file"
               : flag + " has no effect on this command; leave it out";
  }
  std::vector<std::string_view> names;
  names.reserve(flags.size());
  for (const Flag& known : flags) names.push_back(known.name);
  const std::string_view meant = nearest(name, names);
  return meant.empty() ? fmt::format("unknown flag {}; --help lists the flags", flag)
                       : fmt::format("unknown flag {}; did you mean --{}?", flag, meant);
}

std::vector<po::option> split_options(const std::vector<std::string>& words,
                                      const std::vector<Flag>& flags) {
  po::options_description known;
  for (const Flag& flag : flags) {
    std::string names(flag.name);
    if (flag.letter) names += {',', flag.letter};
    known.add_options()(names.c_str(), new po::untyped_value(flag.value.empty()));
  }
  try {
    return po::command_line_parser(regularised(words))
        .options(known)
        .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    throw std::invalid_argument(unknown_flag(error.get_option_name(), flags));
  } catch (const po::error& error) {
    throw std::invalid_argument(error.what());
  }
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  if (operands.size() < command.operands.min) {
    throw std::invalid_argument(
        fmt::format("{} needs {}; --help has examples", command.name, command.operands.usage));
  }
  if (operands.size() > command.operands.max) {
    const std::string& extra = operands[command.operands.max];
    const bool takes_dir = std::any_of(command.flags.begin(), command.flags.end(),
                                       [](const Flag& flag) { return flag.name == "dir"; });
    std::error_code ignored;
    const bool meant_dir = takes_dir && std::filesystem::is_directory(extra, ignored);
    throw std::invalid_argument(
        fmt::format("unexpected \"{}\": {} takes {}{}", extra, command.name,
                    command.operands.max == 0 ? "only flags" : command.operands.usage,
                    meant_dir ? "; write --dir " + extra : ""));
  }
}

template <typename Parse>
auto parsed_flag(const Arguments& arguments, std::string_view flag, const Parse& parse)
    -> std::optional<decltype(parse(""))> {
  const std::optional<std::string> text = arguments.text(flag);
  if (!text) return std::nullopt;
  try {
    return parse(*text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(
        fmt::format("--{} cannot be \"{}\": {}", flag, *text, error.what()));
  }
}

}  // namespace

Arguments::Arguments(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Flag> flags = every_flag(command);
  for (const po::option& option : split_options(words, flags)) {
    const std::string& name = option.string_key;
    const std::string value = option.value.empty() ? "" : option.value[0];
    if (name.empty()) {
      operands_.push_back(value);
    } else if (option.original_tokens.size() > 1 && value.starts_with("--")) {
      throw std::invalid_argument(fmt::format("--{} needs a value", name));
    } else if (find_setting(name)) {
      setting_flags_.push_back({.key = name, .value = value});
    } else {
      const auto flag = std::find_if(flags.begin(), flags.end(),
                                     [&](const Flag& known) { return known.name == name; });
      std::vector<std::string>& values = flags_[name];
      if (!flag->repeatable && !values.empty() && values[0] != value) {
        throw std::invalid_argument(fmt::format("--{} is given twice; keep one", name));
      }
      values.push_back(value);
    }
  }
  check_operands(command, operands_);
  configuration_ = Configuration(texts("config"), setting_flags_);
}

std::vector<std::string> Arguments::texts(std::string_view flag) const {
  const auto found = flags_.find(flag);
  return found == flags_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view flag) const {
  if (!has(flag)) return std::nullopt;
  return texts(flag).back();
}

std::optional<std::uint64_t> Arguments::count(std::string_view flag, std::uint64_t min,
                                              std::uint64_t max) const {
  return parsed_flag(*this, flag, [&](std::string_view value) {
    const std::uint64_t number = parse_count(value);
    if (number < min) throw std::invalid_argument("it must be at least " + format_count(min));
    if (number > max) throw std::invalid_argument("it must be at most " + format_count(max));
    return number;
  });
}

std::optional<Bytes> Arguments::bytes(std::string_view flag) const {
  return parsed_flag(*this, flag, parse_bytes);
}

std::optional<std::chrono::milliseconds> Arguments::duration(std::string_view flag) const {
  return parsed_flag(*this, flag, parse_duration);
}

std::optional<std::size_t> Arguments::choice(std::string_view flag,
                                             const std::vector<std::string_view>& choices) const {
  return parsed_flag(*this, flag,
                     [&](std::string_view value) { return parse_choice(value, choices); });
}

std::vector<Configuration> Arguments::alternatives() const {
  const std::vector<std::string> files = texts("config");
  if (files.size() < 2) return {configuration_};
  std::vector<Configuration> each;
  each.reserve(files.size());
  for (const std::string& file : files) each.emplace_back(std::vector{file}, setting_flags_);
  return each;
}

}  // namespace bloomfront
