#include "filter/logs/url_reader.h"

#include <algorithm>
#include <stdexcept>

#include "filter/logs/log_parser.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

constexpr std::size_t kSampleLines = 200;  // Counted from the first that holds a URL or path.
constexpr std::size_t kMaxSampleLines = 5000;
constexpr std::size_t kMaxSampleBlocks = 64;
constexpr std::chrono::milliseconds kSamplePatience{200};

bool may_hold_url(std::string_view line) {
  return line.find("://") != line.npos || line.find(":\\/") != line.npos ||
         line.find(" HTTP/") != line.npos;
}

void refuse_binary(const LogSample& sample) {
  const auto binary = std::count_if(sample.lines.begin(), sample.lines.end(), [](auto& line) {
    return line.text.find('\0') != line.text.npos && !may_hold_url(line.text);
  });
  if (static_cast<std::size_t>(binary) * 4 > sample.lines.size()) {
    throw std::runtime_error(sample.file +
                             " is binary or UTF-16; give UTF-8 text, plain or in gzip or zstd");
  }
}

}  // namespace

UrlReader::UrlReader(const std::string& path, LogOptions options)
    : lines_(path), options_(std::move(options)) {}

UrlReader::~UrlReader() = default;

void UrlReader::choose_parser() {
  LogSample sample{.file = lines_.input().name(), .options = options_};
  std::size_t wanted = kMaxSampleLines;
  bool has_url = false;
  while (sample.lines.size() < wanted && sampled_.size() < kMaxSampleBlocks) {
    // A slow pipe is judged by what it has sent so far.
    if (has_url && !lines_.input().ready(kSamplePatience)) break;
    LineBlock& block = sampled_.emplace_back();
    if (!lines_.next(block)) break;
    for (std::size_t i = 0; i < block.size() && sample.lines.size() < wanted; ++i) {
      const std::string_view text = block.line(i);
      if (trim_blanks(text).empty()) continue;
      sample.lines.push_back({text, block.number(i)});
      if (!has_url && !is_filler(text) && may_hold_url(text)) {
        has_url = true;
        wanted = sample.lines.size() + kSampleLines;
      }
    }
  }
  if (!has_url) refuse_binary(sample);
  if (!sample.lines.empty() && sample.lines[0].text.starts_with("WARC/")) {
    throw std::runtime_error(
        sample.file + " is a WARC file, not a log; give its crawl's crawl.jsonl, or a CDX index");
  }
  for (const auto detect :
       {detect_json_lines, detect_access_log, detect_crawler_log, detect_table, detect_list}) {
    parser_ = detect(sample);
    if (parser_) return;
  }
}

bool UrlReader::next(UrlBatch& batch) {
  if (ended_) return false;
  if (!parser_) choose_parser();
  batch.records.clear();
  batch.bad.clear();
  batch.arena.release();
  if (sampled_.empty()) {
    ended_ = !lines_.next(batch.block);
  } else {
    std::swap(batch.block, sampled_.front());
    sampled_.pop_front();
  }
  if (ended_) {
    parser_->finish(batch);
    return !batch.records.empty() || !batch.bad.empty();
  }
  if (batch.block.overlong()) {
    batch.bad.push_back({batch.block.line(0), batch.block.number(0), "the line is over 1 MB long"});
  } else {
    parser_->parse(batch);
  }
  return true;
}

LogFormat UrlReader::format() const { return parser_ ? parser_->format() : LogFormat::kList; }
std::string UrlReader::description() const { return parser_ ? parser_->description() : ""; }
std::string UrlReader::doubt() const { return parser_ ? parser_->doubt() : ""; }

}  // namespace bloomfront
