#include "config/text.h"

#include <absl/strings/ascii.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "filter/logs/text.h"

namespace bloomfront {
namespace {

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string_view without_section(std::string_view name) { return name.substr(name.find('.') + 1); }

}  // namespace

std::string fold_name(std::string_view name) {
  std::string folded(trim_blanks(name));
  for (char& c : folded) c = c == '_' || c == ' ' ? '-' : absl::ascii_tolower(c);
  return folded;
}

std::string list_with_or(const std::vector<std::string_view>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? " or " : ", ";
    text += words[i];
  }
  return text;
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& names) {
  word = word.substr(0, 64);
  const std::string_view key = without_section(word);
  std::string_view best;
  std::pair<std::size_t, std::size_t> least{std::numeric_limits<std::size_t>::max(), 0};
  for (const std::string_view name : names) {
    std::size_t distance = edit_distance(key, without_section(name));
    if (key.size() >= 4 && name.find(key) != std::string_view::npos) {
      distance = std::min<std::size_t>(distance, 1);
    }
    const std::pair rank{distance, edit_distance(word, name)};
    if (distance <= (key.size() + 2) / 3 && rank < least) {
      least = rank;
      best = name;
    }
  }
  return best;
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), next, text.size(), character);
    valid += character < 0 ? "\ufffd" : text.substr(start, next - start);
  }
  return valid;
}

}  // namespace bloomfront
