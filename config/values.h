#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "filter/bloom/units.h"

namespace bloomfront {

// Values as people type them. Each parser throws std::invalid_argument with a clause that says
// what to write instead; the caller adds the place.

[[nodiscard]] std::uint64_t parse_count(std::string_view text);  // 250k, 1e9, 1,000,000
[[nodiscard]] double parse_number(std::string_view text);        // 1.25, 1e-9, 0.1%
[[nodiscard]] Bytes parse_bytes(std::string_view text);          // 64MB, 1.5 GiB
[[nodiscard]] bool parse_bool(std::string_view text);            // true, yes, on, 1
// 500ms, 1h30m, 2 days. A bare number is seconds.
[[nodiscard]] std::chrono::milliseconds parse_duration(std::string_view text);
// The index of `text` among `choices`, in any letter case.
[[nodiscard]] std::size_t parse_choice(std::string_view text,
                                       const std::vector<std::string_view>& choices);

// Short spellings that parse back to exactly the same value.
[[nodiscard]] std::string spell_number(double number);
[[nodiscard]] std::string spell_bytes(Bytes bytes);
[[nodiscard]] std::string spell_duration(std::chrono::milliseconds duration);

}  // namespace bloomfront
