// log_lines KIND COUNT: a log in which every other line, on average, repeats an earlier URL.
// The kind "visitors" has addresses instead, each about 30 times.
#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <random>
#include <string>
#include <string_view>

#include "filter/bloom/fingerprint.h"

namespace {

std::string url_path(std::string_view kind, std::uint64_t number, std::uint64_t bits) {
  constexpr std::array<std::string_view, 8> kWords{"news",   "products", "blog",    "archive",
                                                   "people", "docs",     "reviews", "search"};
  std::string path = fmt::format("/{}/{}/{}", kWords[bits % 8], kWords[bits / 8 % 8], number);
  if (kind == "unicode") path += "/größe/ニュース";
  if (kind == "long") path += '/' + std::string(500 + bits / 64 % 1000, 'x');
  return path + (bits / 64 % 4 == 0 ? fmt::format("?page={}&ref=home", bits / 256 % 50) : ".html");
}

std::string log_line(std::string_view kind, std::uint64_t number, std::uint64_t line) {
  const auto [bits, site] = bloomfront::fingerprint_of(std::to_string(number), 0);
  if (kind == "visitors") {
    return fmt::format("{}.{}.{}.{}\n", bits % 256, bits / 256 % 256, site % 256, site / 256 % 256);
  }
  const std::string path = url_path(kind, number, bits);
  const std::string url = fmt::format("https://{}{}.example{}",
                                      kind == "unicode" && site % 10 == 0 ? "bücher" : "www.mysite",
                                      site % 50'000, path);
  const std::uint64_t milliseconds = 1'709'596'800'000 + line * 8;
  if (kind == "csv") return fmt::format("{},\"{}\",200\n", milliseconds, url);
  if (kind == "jsonl") {
    return fmt::format("{{\"ts\":{},\"url\":\"{}\",\"status\":200}}\n", milliseconds, url);
  }
  if (kind == "access") {
    const std::uint64_t second = milliseconds / 1000;
    return fmt::format(
        "192.0.2.7 - - [05/Mar/2024:{:02}:{:02}:{:02} +0000] \"GET {} HTTP/1.1\" 200 512 \"-\" "
        "\"demo/1.0\"\n",
        second / 3600 % 24, second / 60 % 60, second % 60, path);
  }
  return url + '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: log_lines list|long|unicode|csv|jsonl|access|visitors COUNT\n", stderr);
    return 2;
  }
  std::mt19937_64 random(1);
  std::uint64_t distinct = 0;
  const bool visitors = std::string_view(argv[1]) == "visitors";
  for (std::uint64_t line = 0, count = std::strtoull(argv[2], nullptr, 10); line < count; ++line) {
    const std::uint64_t number = visitors                             ? random() % (count / 30 + 1)
                                 : distinct == 0 || random() % 2 == 0 ? distinct++
                                                                      : random() % distinct;
    const std::string text = log_line(argv[1], number, line);
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
}
