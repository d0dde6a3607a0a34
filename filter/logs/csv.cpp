#include "filter/logs/csv.h"

#include <algorithm>

#include "filter/logs/text.h"

namespace bloomfront {
namespace {

std::size_t skip_padding(std::string_view record, std::size_t at, char separator) {
  while (at < record.size() && record[at] == ' ' && separator != ' ') ++at;
  return at;
}

std::size_t find_closing_quote(std::string_view record, std::size_t opening) {
  std::size_t at = record.find('"', opening + 1);
  while (at != record.npos && at + 1 < record.size() && record[at + 1] == '"') {
    at = record.find('"', at + 2);
  }
  return at;
}

}  // namespace

bool CsvRow::split(std::string_view record, char separator) {
  fields_.clear();
  unescaped_.clear();
  // Fields point into it, so it must not move while they are gathered.
  if (unescaped_.capacity() < record.size()) unescaped_.reserve(record.size());
  well_quoted_ = true;
  bool closed = true;
  for (std::size_t at = 0; at <= record.size();) {
    at = skip_padding(record, at, separator);
    if (at < record.size() && record[at] == '"') {
      const std::size_t closing = find_closing_quote(record, at);
      if (closing == record.npos) {
        closed = false;
      } else if (const std::size_t end = skip_padding(record, closing + 1, separator);
                 end == record.size() || record[end] == separator) {
        fields_.push_back(trim_blanks(unescape(record.substr(at + 1, closing - at - 1))));
        at = end + 1;
        continue;
      }
      well_quoted_ = false;
    }
    const std::size_t end = std::min(record.find(separator, at), record.size());
    fields_.push_back(trim_blanks(record.substr(at, end - at)));
    at = end + 1;
  }
  return closed;
}

std::string_view CsvRow::unescape(std::string_view quoted) {
  if (quoted.find('"') == quoted.npos) return quoted;
  const std::size_t start = unescaped_.size();
  for (std::size_t at = 0; at < quoted.size(); at += quoted[at] == '"' ? 2 : 1) {
    unescaped_ += quoted[at];
  }
  return std::string_view(unescaped_).substr(start);
}

bool CsvRow::blank() const {
  return std::all_of(fields_.begin(), fields_.end(), [](auto field) { return field.empty(); });
}

}  // namespace bloomfront
