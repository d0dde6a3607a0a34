#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "config/json_writer.h"
#include "frontier/cli/commands.h"
#include "frontier/protocol/keys.h"

namespace bloomfront {
namespace {

int run_keygen(const Arguments& arguments) {
  std::filesystem::path path = arguments.operands()[0];
  if (path.extension() == ".key" || path.extension() == ".pub") path.replace_extension();
  if (!path.has_filename())
    throw std::invalid_argument("give the keys a name, such as keys/frontier");
  const std::string name = path;
  const KeyPair keys = generate_keys();
  write_keys(name, keys);
  if (arguments.json()) {
    fmt::print("{}\n", JsonObject()
                           .add("key_file", name + ".key")
                           .add("pub_file", name + ".pub")
                           .add("public_key", keys.public_key)
                           .str());
  } else {
    fmt::print("Wrote {0}.key, which is secret, and {0}.pub, which the other side needs.\n", name);
  }
  return 0;
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .summary = "Make a key pair for a frontier or a worker",
          .description =
              "Writes NAME.key, which only you can read, and NAME.pub. It overwrites neither.\n"
              "A frontier takes its own .key as server.key and each client's .pub as server.allow. "
              "A client takes its own .key as --key and the frontier's .pub as --server-key.",
          .operands = {"NAME", 1, 1},
          .json = true,
          .examples = {{"Keys for a frontier and its workers",
                        "bloomfront keygen frontier && bloomfront keygen worker"}},
          .run = run_keygen};
}

}  // namespace bloomfront
