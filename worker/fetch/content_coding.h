#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bloomfront {

struct Decoded {
  std::string_view text;  // As far as it could be read. Points into the input or the buffer.
  bool cut = false;       // There was more than the limit.
  bool damaged = false;   // The input is garbled or ends too soon.
};

// Whether a Content-Encoding value names gzip, deflate, br or zstd. Like browsers, we take any
// other for a misuse of the header.
[[nodiscard]] bool is_compressed(std::string_view content_encoding);

// Undoes the codings that a Content-Encoding value lists, and stops at `limit` bytes. `buffer` is
// scratch space, worth keeping between calls.
[[nodiscard]] Decoded decode_content(std::string_view content_encoding, std::string_view input,
                                     std::size_t limit, std::string& buffer);

}  // namespace bloomfront
