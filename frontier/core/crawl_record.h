#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frontier/core/entry.h"
#include "frontier/core/now.h"

namespace bloomfront {

enum class Outcome : std::uint8_t { kFetched, kFailed, kSkipped };

// How a queue entry ended.
struct Ending {
  Outcome outcome{};
  std::uint32_t status = 0;
  std::string_view reason;
  std::string_view type;
  std::string_view location;
  std::uint64_t bytes = 0;
  std::uint32_t ms = 0;
  bool in_scope = true;
};

// A record is stored in half the bytes of its line in crawl.jsonl, and made into that line later.
void encode_record(std::string& records, std::string_view origin, const Entry& entry,
                   const Ending& ending, WallTime time);
void append_json_lines(std::string& out, std::string_view records);

// Such as "2024-03-05T10:00:00.250Z".
[[nodiscard]] std::string iso_time(WallTime time);

inline constexpr std::size_t kMaxPrintedBytes = 512;

// Text from a server or a client, cut short and with everything but printable ASCII as "?", so
// that it is safe in a header, a table or a terminal.
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = kMaxPrintedBytes);

}  // namespace bloomfront
