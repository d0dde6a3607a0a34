#include "frontier/core/crawl_record.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "filter/url/byte_vector.h"
#include "frontier/core/codec.h"

namespace bloomfront {
namespace {

char printable_char(char c) { return c < ' ' || c > '~' ? '?' : c; }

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
  // What is not printable ASCII becomes "?". A canonical URL has none of that.
  LineCursor& escaped(std::string_view text) {
    const std::size_t plain = bytes::find<2>(text, 0, [](bytes::Vector vector) {
      return bytes::outside_range(vector, ' ', '~') | (vector == '"') | (vector == '\\');
    });
    *this << text.substr(0, plain);
    for (const char c : text.substr(plain)) {
      if (c == '"' || c == '\\') *at_++ = '\\';
      *at_++ = printable_char(c);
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

struct Record {
  std::string_view origin;
  Entry entry;
  Ending ending;
  WallTime time;
};

Record decode_record(Decoder& in) {
  return {in.text(),
          {in.text(), in.text(), in.number<std::uint32_t>()},
          {in.number<Outcome>(), in.number<std::uint32_t>(), in.text(), in.text(), in.text(),
           in.number(), in.number<std::uint32_t>()},
          in.time()};
}

void append_json_line(std::string& out, const Record& record, std::string_view time) {
  constexpr std::array<std::string_view, 3> kOutcomes{"fetched", "failed", "skipped"};
  constexpr std::size_t kKeysAndNumbers = 256;
  const auto& [origin, entry, ending, ignored] = record;
  const std::size_t begin = out.size();
  out.resize(begin + kKeysAndNumbers +
             2 * (2 * origin.size() + entry.target.size() + entry.parent.size() +
                  ending.reason.size() + ending.type.size() + ending.location.size()));
  LineCursor line(&out[begin]);
  (line << R"({"url":)").text_or_null(origin, entry.target);
  line << R"(,"outcome":")" << kOutcomes.at(static_cast<std::size_t>(ending.outcome));
  line << R"(","status":)";
  ending.status != 0 ? line << ending.status : line << "null";
  (line << R"(,"reason":)").text_or_null({}, ending.reason) << R"(,"depth":)" << entry.depth;
  (line << R"(,"parent":)").text_or_null(parent_prefix(entry, origin), entry.parent);
  (line << R"(,"type":)").text_or_null({}, ending.type);
  if (!ending.location.empty()) (line << R"(,"location":)").text_or_null({}, ending.location);
  line << R"(,"bytes":)" << ending.bytes << R"(,"ms":)" << ending.ms;
  line << R"(,"time":")" << time << "\"}\n";
  out.erase(static_cast<std::size_t>(line.at() - out.data()));
}

}  // namespace

void encode_record(std::string& records, std::string_view origin, const Entry& entry,
                   const Ending& ending, WallTime time) {
  constexpr std::size_t kMaxTypeBytes = 128;
  Encoder(records).fields(origin, entry.target, entry.parent, entry.depth,
                          static_cast<unsigned>(ending.outcome), ending.status,
                          ending.reason.substr(0, kMaxPrintedBytes),
                          ending.type.substr(0, kMaxTypeBytes), ending.location, ending.bytes,
                          ending.ms, time.time_since_epoch().count());
}

void append_json_lines(std::string& out, std::string_view records) {
  WallTime time = WallTime::min();
  std::string time_text;
  for (Decoder in(records); !in.done();) {
    const Record record = decode_record(in);
    if (record.time != time) time_text = iso_time(time = record.time);
    append_json_line(out, record, time_text);
  }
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
  for (char& c : safe) c = printable_char(c);
  return safe;
}

}  // namespace bloomfront
