#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bloomfront {

// Spots the repeats among one page's links. It keeps 64-bit hashes under a random seed, so two of
// a thousand links are confused once in 10^13 pages, and no page can bring that about.
class RepeatFilter {
 public:
  RepeatFilter();
  // False for a repeat.
  bool insert(std::string_view text);
  // Makes room for about `expected` texts at once, which is quicker than growing.
  void clear(std::size_t expected = 0);
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  bool place(std::uint64_t hash);
  void grow();

  std::uint64_t seed_;
  std::vector<std::uint64_t> slots_;  // A power of two; 0 marks a free one.
  std::vector<std::uint64_t> previous_slots_;
  std::size_t size_ = 0;
};

}  // namespace bloomfront
