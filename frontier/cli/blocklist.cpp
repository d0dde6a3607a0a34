#include "filter/blocklist/blocklist.h"

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>

#include "config/json_writer.h"
#include "frontier/cli/commands.h"

namespace bloomfront {
namespace {

void print_list_warning(const std::string& warning) {
  fmt::print(stderr, "bloomfront: {}\n", warning);
}

int run_blocklist_build(const Arguments& arguments) {
  const std::optional<std::string> output = arguments.text("output");
  if (!output) throw std::invalid_argument("name the file to write with -o FILE");
  const std::string list = arguments.operands().empty() ? "-" : arguments.operands()[0];
  if (std::error_code absent; std::filesystem::equivalent(list, *output, absent)) {
    throw std::invalid_argument("-o names the list itself; choose another file");
  }
  // The finished file is renamed into place, which would replace a device or a pipe.
  if (*output == "-" ||
      (std::filesystem::exists(*output) && !std::filesystem::is_regular_file(*output))) {
    throw std::invalid_argument("-o " + *output +
                                " is not an ordinary file; name one, such as bad.bfb");
  }
  const std::uint32_t bits = 8U << arguments.choice("bits", {"8", "16", "32"}).value_or(2);
  const Blocklist blocklist = Blocklist::compile(list, bits, print_list_warning);
  blocklist.save(*output);

  const Blocklist::Summary summary = blocklist.summary();
  if (arguments.json()) {
    fmt::print("{}\n", JsonObject()
                           .add("entries", summary.entries)
                           .add("labels", summary.labels)
                           .add("repeats", summary.repeats)
                           .add("second_labels", summary.second_labels)
                           .add("not_understood", summary.not_understood)
                           .add("bits", summary.fingerprint_bits)
                           .add("bytes", summary.bytes.count)
                           .str());
  } else {
    fmt::print("Wrote {} ({}). Entries: {}; labels: {}; repeats: {}; lines not understood: {}.\n",
               *output, format_bytes(summary.bytes), format_count(summary.entries),
               format_count(summary.labels), format_count(summary.repeats),
               format_count(summary.not_understood));
  }
  return 0;
}

int run_blocklist_check(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const Blocklist blocklist = Blocklist::open(operands[0], print_list_warning);
  const bool json = arguments.json();
  std::vector<JsonObject> matches;
  std::string text;
  const auto listed = [&](std::string_view line, std::string_view label) {
    if (json) {
      matches.push_back(JsonObject().add("line", line).add("label", label));
      return;
    }
    text.assign(line).append(label.empty() ? "" : "\t").append(label).append(1, '\n');
    std::fwrite(text.data(), 1, text.size(), stdout);
  };
  const Blocklist::Checked checked =
      blocklist.check(operands.size() > 1 ? operands[1] : "-", listed, print_list_warning);
  if (json) {
    fmt::print("{}\n", JsonObject()
                           .add("checked", checked.entries)
                           .add("not_understood", checked.not_understood)
                           .add("listed", matches.size())
                           .add("matches", matches)
                           .str());
  }
  return 0;
}

}  // namespace

Command blocklist_build_command() {
  return {
      .name = "blocklist build",
      .summary = "Compile a list of hosts or URLs for scope.blocklist",
      .description =
          "LIST has a host or a URL a line, hosts-file lines, ||host^ rules, or a table with a "
          "label column. It may be compressed with gzip or zstd. A host covers its subdomains.\n"
          "The compiled list takes about 4.5 bytes an entry, and opens at once.",
      .operands = {"[LIST]", 0, 1},
      .flags = {{"output", "FILE", "Where to write the compiled list.", false, 'o'},
                {"bits", "N",
                 "Fingerprint bits: 8, 16 or 32 (the default). A look-up matches by chance once "
                 "in 2^N."}},
      .json = true,
      .examples = {{"Compile a hosts file", "bloomfront blocklist build hosts.gz -o bad.bfb"}},
      .run = run_blocklist_build};
}

Command blocklist_check_command() {
  return {.name = "blocklist check",
          .summary = "Print the lines of a list that a blocklist holds",
          .description =
              "FILE is a compiled or a plain blocklist. Each line of LIST, or of standard input, "
              "that it covers is printed, with a tab and the label if there is one.",
          .operands = {"FILE [LIST]", 1, 2},
          .json = true,
          .examples = {{"Which seeds are blocked", "bloomfront blocklist check bad.bfb seeds.txt"}},
          .run = run_blocklist_check};
}

}  // namespace bloomfront
