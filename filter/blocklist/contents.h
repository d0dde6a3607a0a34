#pragma once

#include <span>
#include <string>
#include <vector>

#include "filter/blocklist/blocklist.h"
#include "filter/blocklist/entry_kinds.h"
#include "filter/bloom/fuse_table.h"

namespace bloomfront {

// Without labels the table is an XOR filter, and with them a Bloomier filter of their numbers.
struct Blocklist::Contents {
  FuseTable table;
  std::vector<std::string> labels;  // The first is empty.
  EntryKinds kinds;
  Summary compiled;

  // The first of the table's answers that names a label.
  [[nodiscard]] std::optional<Label> first_label(std::span<const std::uint32_t> numbers) const {
    for (const std::uint32_t number : numbers) {
      if (number < labels.size()) return labels[number];
    }
    return std::nullopt;
  }

  // Of the first key that is listed. They are looked up together, so their cache misses overlap.
  [[nodiscard]] std::optional<Label> label_of(const EntryKeys& keys) const {
    if (keys.empty()) return std::nullopt;
    absl::InlinedVector<std::uint32_t, 8> numbers(keys.size());
    table.find(keys, numbers);
    return first_label(numbers);
  }
};

}  // namespace bloomfront
