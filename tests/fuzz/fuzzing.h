#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace bloomfront::fuzzing {

// Each target defines this.
void run(std::string_view input);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

// Takes the first line off `input`.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() < input.size() ? line.size() + 1 : line.size());
  return line;
}

// Takes the first byte off `input`, to choose among options.
inline unsigned take_choice(std::string_view& input) {
  if (input.empty()) return 0;
  const unsigned char choice = input.front();
  input.remove_prefix(1);
  return choice;
}

}  // namespace bloomfront::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bloomfront::fuzzing::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
