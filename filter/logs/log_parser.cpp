#include "filter/logs/log_parser.h"

#include <absl/strings/match.h>

#include <stdexcept>

#include "filter/logs/log_time.h"
#include "filter/logs/text.h"
#include "filter/url/url.h"

namespace bloomfront {

LogParser::LogParser(LogFormat format, std::string description, const LogOptions& options)
    : format_(format), description_(std::move(description)), read_times_(options.read_times) {
  if (options.base.empty()) return;
  std::string scratch;
  const std::optional<UrlView> base = parse_url(options.base, scratch);
  if (!base) {
    throw std::invalid_argument("--base \"" + options.base +
                                "\" is no http(s) URL; write it like https://example.org");
  }
  base_ = base->root();
}

void LogParser::parse(UrlBatch& batch) {
  for (std::size_t i = 0; i < batch.block.size(); ++i) {
    const std::string_view line = trim_blanks(batch.block.line(i));
    if (!is_filler(line)) parse_line(line, batch.block.number(i), batch);
  }
}

void LogParser::add(std::string_view url, std::string_view time, std::uint64_t number,
                    UrlBatch& batch) {
  UrlRecord& record = batch.records.emplace_back();
  record.url = url.starts_with('/') && !base_.empty() ? batch.keep(base_, url) : url;
  record.line = number;
  if (!read_times_) return;
  // A busy log has many lines a second.
  if (time != last_time_text_) last_time_ = parse_log_time(last_time_text_ = time);
  record.time = last_time_;
}

bool starts_like_url(std::string_view text) {
  const absl::string_view view(text.data(), text.size());
  return absl::StartsWithIgnoreCase(view, "https://") ||
         absl::StartsWithIgnoreCase(view, "http://");
}

bool sample_is(const LogSample& sample, LogFormat format, bool (*fits)(std::string_view line)) {
  if (sample.options.format) return sample.options.format == format;
  std::size_t fitting = 0;
  std::size_t others = 0;
  for (const LogSample::Line& line : sample.lines) {
    const std::string_view text = trim_blanks(line.text);
    if (is_filler(text)) continue;
    if (!starts_like_url(text) && fits(text)) {
      ++fitting;
    } else if (text.find("://") != text.npos) {
      ++others;
    }
  }
  return fitting > 0 && fitting >= others;
}

}  // namespace bloomfront
