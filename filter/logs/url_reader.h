#pragma once

#include <deque>
#include <memory>
#include <string>

#include "filter/logs/line_reader.h"
#include "filter/logs/log_options.h"
#include "filter/logs/url_batch.h"

namespace bloomfront {

class LogParser;

// The URLs of a list, table or log, whose format is told from its first lines:
//   for (UrlBatch batch; reader.next(batch);)
//     for (const UrlRecord& record : batch.records) parse_url(record.url, scratch);
// Throws std::invalid_argument where only an option can settle how to read the file, and
// std::runtime_error where it cannot be read. Both name the file.
class UrlReader {
 public:
  explicit UrlReader(const std::string& path, LogOptions options = {});
  ~UrlReader();

  // False at the end. A batch may be empty.
  [[nodiscard]] bool next(UrlBatch& batch);

  // These three are known after the first next().
  [[nodiscard]] LogFormat format() const;
  // For people, such as: table separated by ";", URLs in column 2 (Address).
  [[nodiscard]] std::string description() const;
  // Another reading that the user may have meant, to be shown to them. Usually empty.
  [[nodiscard]] std::string doubt() const;

  [[nodiscard]] LineReader& lines() { return lines_; }
  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  void choose_parser();

  LineReader lines_;
  LogOptions options_;
  std::deque<LineBlock> sampled_;
  std::unique_ptr<LogParser> parser_;
  bool ended_ = false;
};

}  // namespace bloomfront
