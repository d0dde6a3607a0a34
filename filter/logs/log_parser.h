#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "filter/logs/log_options.h"
#include "filter/logs/url_batch.h"

namespace bloomfront {

// The first lines of a file, from which its format is told.
struct LogSample {
  struct Line {
    std::string_view text;
    std::uint64_t number = 0;
  };
  std::string file;
  std::vector<Line> lines;  // None is empty.
  LogOptions options;
};

// Finds the URLs in lines of one format.
class LogParser {
 public:
  LogParser(LogFormat format, std::string description, const LogOptions& options);
  virtual ~LogParser() = default;

  // Adds what `batch.block` holds to the batch.
  virtual void parse(UrlBatch& batch);
  // Adds what was held back for lines that never came.
  virtual void finish(UrlBatch& /*batch*/) {}

  [[nodiscard]] LogFormat format() const { return format_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] const std::string& doubt() const { return doubt_; }
  void set_doubt(std::string doubt) { doubt_ = std::move(doubt); }

 protected:
  // `line` is trimmed, and is no comment.
  virtual void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) = 0;

  // `url` must live as long as the batch. A path is put under the base.
  void add(std::string_view url, std::string_view time, std::uint64_t number, UrlBatch& batch);
  // Such as "https://example.org"; empty without --base.
  [[nodiscard]] const std::string& base() const { return base_; }

 private:
  LogFormat format_;
  std::string description_;
  std::string doubt_;
  std::string base_;
  bool read_times_;
  std::string last_time_text_;
  std::optional<LogTime> last_time_;
};

// Empty, a comment, or the fence around text that was pasted from Markdown.
[[nodiscard]] inline bool is_filler(std::string_view trimmed) {
  return trimmed.empty() || trimmed[0] == '#' || trimmed.starts_with("```");
}
[[nodiscard]] bool starts_like_url(std::string_view text);

// Each returns null if the sample is not in its formats and --format does not say that it is.
[[nodiscard]] std::unique_ptr<LogParser> detect_json_lines(const LogSample& sample);
[[nodiscard]] std::unique_ptr<LogParser> detect_access_log(const LogSample& sample);
[[nodiscard]] std::unique_ptr<LogParser> detect_crawler_log(const LogSample& sample);
[[nodiscard]] std::unique_ptr<LogParser> detect_table(const LogSample& sample);
// Anything can be read as a list.
[[nodiscard]] std::unique_ptr<LogParser> detect_list(const LogSample& sample);

// Whether --format names `format`, or else `fits` holds for at least half of the lines that
// either fit or hold a URL.
[[nodiscard]] bool sample_is(const LogSample& sample, LogFormat format,
                             bool (*fits)(std::string_view line));

}  // namespace bloomfront
