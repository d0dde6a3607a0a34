#include "frontier/core/crawl_record.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstring>

namespace bloomfront {
namespace {

// Writes into space that was reserved for the worst case. There is one line for every page, and
// this takes a tenth of the time of a JSON library.
class LineCursor {
 public:
  explicit LineCursor(char* at) : at_(at) {}
  [[nodiscard]] char* at() const { return at_; }

  LineCursor& operator<<(std::string_view text) {
    at_ = std::copy(text.begin(), text.end(), at_);
    return *this;
  }
  LineCursor& operator<<(std::uint64_t number) {
    at_ = std::to_chars(at_, at_ + 20, number).ptr;
    return *this;
  }
  // `text` is printable ASCII, as a canonical URL is.
  LineCursor& escaped(std::string_view text) {
    if (text.find('"') == std::string_view::npos && text.find('\\') == std::string_view::npos) {
      return *this << text;
    }
    for (const char c : text) {
      if (c == '"' || c == '\\') *at_++ = '\\';
      *at_++ = c;
    }
    return *this;
  }
  LineCursor& text_or_null(std::string_view prefix, std::string_view text) {
    if (text.empty()) return *this << "null";
    return (*this << "\"").escaped(prefix).escaped(text) << "\"";
  }

 private:
  char* at_;
};

}  // namespace

void RecordWriter::append(std::string& out, std::string_view origin, const Entry& entry,
                          const Ending& ending, WallTime time) {
  constexpr std::array<std::string_view, 3> kOutcomes{"fetched", "failed", "skipped"};
  constexpr std::size_t kKeysAndNumbers = 256;
  if (time != time_) time_text_ = iso_time(time_ = time);
  const std::string reason = printable(ending.reason);
  const std::string type = printable(ending.type, 128);

  const std::size_t begin = out.size();
  out.resize(begin + kKeysAndNumbers +
             2 * (2 * origin.size() + entry.target.size() + entry.parent.size() + reason.size() +
                  type.size() + ending.location.size()));
  LineCursor line(&out[begin]);
  (line << R"({"url":)").text_or_null(origin, entry.target);
  line << R"(,"outcome":")" << kOutcomes.at(static_cast<std::size_t>(ending.outcome));
  line << R"(","status":)";
  ending.status != 0 ? line << ending.status : line << "null";
  (line << R"(,"reason":)").text_or_null({}, reason) << R"(,"depth":)" << entry.depth;
  (line << R"(,"parent":)").text_or_null(parent_prefix(entry, origin), entry.parent);
  (line << R"(,"type":)").text_or_null({}, type);
  if (!ending.location.empty()) (line << R"(,"location":)").text_or_null({}, ending.location);
  line << R"(,"bytes":)" << ending.bytes << R"(,"ms":)" << ending.ms;
  line << R"(,"time":")" << time_text_ << "\"}\n";
  out.resize(static_cast<std::size_t>(line.at() - out.data()));
}

std::string iso_time(WallTime time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string safe(text.substr(0, limit));
  for (char& c : safe) {
    if (c < ' ' || c > '~') c = '?';
  }
  return safe;
}

}  // namespace bloomfront
