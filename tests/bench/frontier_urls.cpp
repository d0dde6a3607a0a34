// frontier_urls FIRST COUNT HOSTS [repeat]: URLs of about 66 bytes, numbered from FIRST, on hosts
// in random order. With `repeat`, every other line on average repeats an earlier one.
#include <fmt/compile.h>

#include <cstdio>
#include <random>
#include <string>

#include "filter/bloom/fingerprint.h"

int main(int argc, char** argv) {
  if (argc < 4) {
    std::fputs("usage: frontier_urls FIRST COUNT HOSTS [repeat]\n", stderr);
    return 2;
  }
  const std::uint64_t first = std::strtoull(argv[1], nullptr, 10);
  const std::uint64_t count = std::strtoull(argv[2], nullptr, 10);
  const std::uint64_t hosts = std::strtoull(argv[3], nullptr, 10);
  std::mt19937_64 random(first);
  std::string url;
  for (std::uint64_t line = 0, distinct = 0; line < count; ++line) {
    const bool repeat = argc > 4 && distinct > 0 && random() % 2 == 0;
    const std::uint64_t number = first + (repeat ? random() % distinct : distinct++);
    const auto [host, bits] = bloomfront::fingerprint_of(std::to_string(number), 0);
    url.clear();
    fmt::format_to(std::back_inserter(url),
                   FMT_COMPILE("https://www.site{}.example/articles/{}/story-{}-{:06x}.html\n"),
                   host % hosts, 2000 + bits % 25, number, bits >> 40);
    std::fwrite(url.data(), 1, url.size(), stdout);
  }
}
