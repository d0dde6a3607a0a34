#pragma once

#include <string>
#include <vector>

#include "filter/blocklist/blocklist.h"
#include "filter/bloom/fuse_table.h"

namespace bloomfront {

// Without labels the table is an XOR filter, and with them a Bloomier filter of their numbers.
struct Blocklist::Contents {
  FuseTable table;
  std::vector<std::string> labels;  // The first is empty.
  bool has_urls = false;
  Summary compiled;

  [[nodiscard]] std::optional<Label> find(Fingerprint key) const {
    const std::uint32_t label = table.find(key);
    return label < labels.size() ? std::optional<Label>(labels[label]) : std::nullopt;
  }
};

}  // namespace bloomfront
