#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/configuration.h"

namespace bloomfront {

class Arguments;

// One of a command's own flags. Settings are not flags: see Command::sections.
struct Flag {
  std::string_view name;   // Without the dashes.
  std::string_view value;  // Such as "DIR" or "N"; empty for a switch. FILE and DIR are completed.
  std::string_view help;   // A sentence.
  bool repeatable = false;
  char letter = 0;  // A short form, such as 'o'.
};

// The words of a command line that are no flags.
struct Operands {
  static constexpr std::size_t kMany = std::numeric_limits<std::size_t>::max();
  std::string_view usage;  // Such as "[URL...]" or "FILE [LIST]".
  std::size_t min = 0;
  std::size_t max = 0;
};

struct Example {
  std::string_view purpose;
  std::string_view line;  // The whole command line.
};

// All that parsing, --help, the manual pages and shell completion know of a command.
struct Command {
  std::string_view name;         // One word or two: "crawl", "blocklist build".
  std::string_view summary;      // One short line, without a full stop.
  std::string_view description;  // Paragraphs, one a line. They are wrapped when shown.
  Operands operands;
  std::vector<Flag> flags;
  // The settings that it takes as flags, such as {"filter", "url"}, or all_sections(). Any brings
  // --config, whose files may hold the other sections too.
  std::vector<std::string_view> sections;
  bool json = false;  // Takes --json.
  std::vector<Example> examples;
  // Returns the exit status. An exception becomes one line on standard error, and status 2 for
  // std::invalid_argument or 1 for any other.
  int (*run)(const Arguments&) = nullptr;
};

// A parsed command line. Flags are named without their dashes. A value that cannot be read as the
// type asked for throws std::invalid_argument, which names the flag.
class Arguments {
 public:
  // Throws std::invalid_argument for bad usage or settings.
  Arguments(const Command& command, const std::vector<std::string>& words);

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  [[nodiscard]] bool has(std::string_view flag) const { return flags_.contains(flag); }
  [[nodiscard]] bool json() const { return has("json"); }
  [[nodiscard]] std::vector<std::string> texts(std::string_view flag) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view flag) const;
  [[nodiscard]] std::optional<std::uint64_t> count(
      std::string_view flag, std::uint64_t min = 0,
      std::uint64_t max = std::numeric_limits<std::uint64_t>::max()) const;
  [[nodiscard]] std::optional<Bytes> bytes(std::string_view flag) const;
  [[nodiscard]] std::optional<std::chrono::milliseconds> duration(std::string_view flag) const;
  // Which of `choices` the flag names, in any letter case.
  [[nodiscard]] std::optional<std::size_t> choice(
      std::string_view flag, const std::vector<std::string_view>& choices) const;

  // The defaults, then each --config file in turn, then the flags.
  [[nodiscard]] const Configuration& configuration() const { return configuration_; }
  [[nodiscard]] const Settings& settings() const { return configuration_.settings(); }
  // Whether a file or a flag set this key, such as "filter.capacity".
  [[nodiscard]] bool given(std::string_view key) const { return configuration_.given(key); }
  // For comparing: one for each --config file, with the flags over it. Just one without a file.
  [[nodiscard]] std::vector<Configuration> alternatives() const;

 private:
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>, std::less<>> flags_;
  std::vector<Assignment> setting_flags_;
  Configuration configuration_;
};

// The main() of a program that is one command, whose name is the program's. Answers --help and
// --version, turns exceptions into exit statuses, and fails if standard output could not be
// written.
[[nodiscard]] int run_program(const Command& command, int argc, char** argv);

// The same for a program whose first words choose among `commands`.
[[nodiscard]] int run_program(const Command& program, const std::vector<Command>& commands,
                              int argc, char** argv);

}  // namespace bloomfront
