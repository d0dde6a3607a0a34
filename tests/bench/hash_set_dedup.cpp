// The method of the fastest tools that remove repeated lines: a hash set of 64-bit line hashes.
// Reads standard input.
#include <absl/container/flat_hash_set.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

int main() {
  struct Unchanged {
    std::size_t operator()(std::uint64_t hash) const { return hash; }
  };
  absl::flat_hash_set<std::uint64_t, Unchanged> seen;
  std::vector<char> buffer(1 << 20);
  std::string output;
  std::size_t held = 0;
  for (ssize_t count = 0; (count = ::read(0, &buffer[held], buffer.size() - held)) > 0;) {
    const char* line = buffer.data();
    const char* end = line + held + count;
    while (const auto* feed = static_cast<const char*>(std::memchr(line, '\n', end - line))) {
      if (seen.insert(XXH3_64bits(line, feed - line)).second) output.append(line, feed + 1);
      line = feed + 1;
    }
    std::fwrite(output.data(), 1, output.size(), stdout);
    output.clear();
    held = end - line;
    std::memmove(buffer.data(), line, held);
  }
}
