#pragma once

#include <chrono>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string_view>
#include <vector>

#include "filter/logs/line_reader.h"

namespace bloomfront {

using LogTime = std::chrono::sys_time<std::chrono::milliseconds>;

struct UrlRecord {
  std::string_view url;  // What stands in the URL's place, unquoted. Not yet parsed.
  std::uint64_t line = 0;
  std::optional<LogTime> time;
};

// A line that should have held a URL. Comments, headers and empty rows are not bad.
struct BadLine {
  std::string_view text;
  std::uint64_t line = 0;
  std::string_view reason;  // A literal.
};

// What one block of a log holds. All text lives until the batch is filled again.
struct UrlBatch {
  std::vector<UrlRecord> records;
  std::vector<BadLine> bad;

  LineBlock block;
  std::pmr::monotonic_buffer_resource arena;

  // A copy of `head` followed by `tail` that lives as long as the records.
  [[nodiscard]] std::string_view keep(std::string_view head, std::string_view tail = {}) {
    char* copy = static_cast<char*>(arena.allocate(head.size() + tail.size() + 1, 1));
    tail.copy(copy + head.copy(copy, head.size()), tail.size());
    return {copy, head.size() + tail.size()};
  }
};

}  // namespace bloomfront
