#include "filter/replay/log_source.h"

namespace bloomfront {

void LogBlock::parse() {
  urls.clear();
  std::string scratch;
  for (const UrlRecord& record : batch.records) {
    UrlError error{};
    std::optional<UrlView> url = parse_url(record.url, scratch, &error);
    if (!url) {
      batch.bad.push_back({record.url, record.line, describe(error)});
      continue;
    }
    if (&record != &batch.records[urls.size()]) batch.records[urls.size()] = record;
    const std::string_view text = url->text;
    urls.push_back({text.data() == record.url.data() ? text : batch.keep(text), url->host_begin,
                    url->host_end, url->path_begin, url->query_begin});
  }
  batch.records.resize(urls.size());
}

bool LogSource::next(LogBlock& block) {
  while (!reader_ || !reader_->next(block.batch)) {
    if (reader_) {
      const LineReader& lines = reader_->lines();
      report_.files.push_back(
          {lines.input().name(), reader_->format(), reader_->description(), reads_pipe_});
      report_.lines += lines.lines();
      report_.overlong += lines.overlong_lines();
      if (!reader_->doubt().empty()) report_.notes.push_back(reader_->doubt());
    }
    const std::optional<std::string> path = files_.next_path();
    if (!path) return false;
    reader_.emplace(*path, options_);
    reads_pipe_ = *path == "-" || !reader_->lines().input().size();
    files_.watch(reader_->lines());
  }
  block.file = report_.files.size();
  block.from_pipe = reads_pipe_;
  files_.show_progress();
  return true;
}

}  // namespace bloomfront
