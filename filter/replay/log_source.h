#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "filter/logs/url_reader.h"
#include "filter/replay/file_sequence.h"
#include "filter/replay/replay_report.h"
#include "filter/url/url.h"

namespace bloomfront {

// One block of a log. After parse(), batch.records holds only the valid URLs, as `urls` does.
struct LogBlock {
  UrlBatch batch;
  std::uint32_t file = 0;  // An index of ReplayReport::files.
  bool from_pipe = false;
  std::vector<UrlView> urls;

  void parse();
};

// The logs of a replay as one series of blocks. It fills in what a report says of the files.
class LogSource {
 public:
  LogSource(const std::vector<std::string>& paths, LogOptions options, ProgressLine& progress,
            ReplayReport& report)
      : files_(paths, progress), options_(std::move(options)), report_(report) {}

  [[nodiscard]] bool next(LogBlock& block);
  void interrupt() { files_.interrupt(); }

 private:
  FileSequence files_;
  LogOptions options_;
  ReplayReport& report_;
  std::optional<UrlReader> reader_;
  bool reads_pipe_ = false;
};

}  // namespace bloomfront
