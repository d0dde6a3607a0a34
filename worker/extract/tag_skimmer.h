#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace bloomfront {

// A stretch of HTML that holds only text and tags that end at their first ">".
struct Skimmed {
  // Where the stretch ends: outside any tag, and at a "<" that needs a closer look if it is one.
  std::size_t end = 0;
  std::size_t anchor_count = 0;
  std::array<std::size_t, 128> anchors;  // The position of each "<a " in the stretch.
};

// Passes over the markup that cannot affect links, 64 bytes at a time, without tokenising it.
// `from` must lie outside any tag, comment or raw text, and `html` must end in ">".
using Skimmer = void (*)(std::string_view html, std::size_t from, Skimmed& result);

// Each gives the same results.
[[nodiscard]] Skimmer fastest_skimmer();
[[nodiscard]] Skimmer portable_skimmer();

}  // namespace bloomfront
