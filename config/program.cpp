#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <system_error>

#include "config/command.h"
#include "config/help.h"
#include "config/reference.h"
#include "config/text.h"
#include "config/values.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

using Words = std::vector<std::string>;

int show(const std::string& text) {
  fmt::print("{}", text);
  return 0;
}

bool asks_for_help(const Words& words) {
  return std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"),
                     [](const std::string& word) { return word == "--help" || word == "-h"; });
}

// What the build installs beside the program.
std::string generate(const Command& program, const std::vector<Command>& commands,
                     std::string_view what) {
  switch (parse_choice(what, {"manual", "completion", "settings-manual", "settings-tables"})) {
    case 0:
      return manual_page(program, commands);
    case 1:
      return bash_completion(program, commands);
    case 2:
      return settings_manual_page();
    default:
      return settings_tables();
  }
}

int run_command(const Command& program, const Command& command, const Words& words) {
  if (asks_for_help(words)) return show(command_help(program, command));
  return command.run(Arguments(command, words));
}

int choose_command(const Command& program, const std::vector<Command>& commands, Words words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", program_help(program, commands));
    return 2;
  }
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::string& first = words[0];
  std::vector<std::string_view> names;
  std::vector<std::string_view> family_names;
  std::vector<Command> family;
  for (const Command& command : commands) {
    if (command.name == first)
      return run_command(program, command, {words.begin() + 1, words.end()});
    if (words.size() > 1 && command.name == first + ' ' + words[1]) {
      return run_command(program, command, {words.begin() + 2, words.end()});
    }
    names.push_back(command.name.substr(0, command.name.find(' ')));
    if (names.back() == first) {
      family.push_back(command);
      family_names.push_back(command.name.substr(first.size() + 1));
    }
  }

  if (asks_for_help({first})) return show(program_help(program, commands));
  if (!family.empty()) {
    if (!asks_for_help(words)) {
      throw std::invalid_argument(
          fmt::format("follow {} with {}", first, list_with_or(family_names)));
    }
    for (const Command& command : family) show(command_help(program, command) + '\n');
    return 0;
  }
  const std::string_view meant = nearest(fold_name(first), names);
  throw std::invalid_argument(
      meant.empty() || first.starts_with('-')
          ? fmt::format(
                "the first word must be a command; `{} --help` lists them, and \"{}\" is none",
                program.name, first)
          : fmt::format("unknown command \"{}\"; did you mean {}?", first, meant));
}

int dispatch(const Command& program, const std::vector<Command>& commands, const Words& words) {
  if (words == Words{"--version"}) return show(fmt::format("{} {}\n", program.name, version()));
  if (words.size() == 2 && words[0] == "--generate")
    return show(generate(program, commands, words[1]));
  return commands.empty() ? run_command(program, program, words)
                          : choose_command(program, commands, words);
}

}  // namespace

int run_program(const Command& program, const std::vector<Command>& commands, int argc,
                char** argv) {
  const auto fail = [&](int status, std::string_view message) {
    std::fflush(stdout);
    std::fputs(fmt::format("{}: {}\n", program.name, visible(message)).c_str(), stderr);
    return status;
  };
  try {
    const int status = dispatch(program, commands, {argv + std::min(argc, 1), argv + argc});
    // A reader that has left, such as `head`, is no failure.
    if ((std::fflush(stdout) != 0 || std::ferror(stdout)) && errno != EPIPE) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return status;
  } catch (const std::invalid_argument& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

int run_program(const Command& command, int argc, char** argv) {
  return run_program(command, {}, argc, argv);
}

}  // namespace bloomfront
