#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// A name as it is declared: lower case, with "-" for "_" and for spaces.
[[nodiscard]] std::string fold_name(std::string_view name);

// "a, b or c".
[[nodiscard]] std::string list_with_or(const std::vector<std::string_view>& words);

// The name that `word` is most likely a slip for; empty when none is close. A name such as
// "scope.max-pages" is also compared without its section.
[[nodiscard]] std::string_view nearest(std::string_view word,
                                       const std::vector<std::string_view>& names);

// With U+FFFD in place of bytes that are not UTF-8.
[[nodiscard]] std::string as_utf8(std::string_view text);

}  // namespace bloomfront
