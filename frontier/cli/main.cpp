#include "config/command.h"
#include "frontier/cli/commands.h"

int main(int argc, char** argv) {
  const bloomfront::Command program{
      .name = "bloomfront",
      .summary = "Crawl with many workers, and fetch each URL once",
      .description =
          "A frontier remembers URLs in a scalable Bloom filter, queues the new ones on disk and "
          "hands them to workers politely. The same filter removes repeats from logs.",
      .operands = {"COMMAND [ARGUMENTS]"},
      .examples = {
          {"Crawl a site; run it again to resume", "bloomfront crawl https://example.org/"},
          {"Drop repeated URLs from a list", "bloomfront dedup urls.txt > unique.txt"},
          {"See what a billion URLs would cost", "bloomfront plan --urls 1e9"}}};
  return bloomfront::run_program(program, bloomfront::all_commands(), argc, argv);
}
