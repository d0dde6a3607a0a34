#include "filter/replay/replay.h"

#include <fmt/core.h>

#include <deque>

#include "filter/replay/block_pipeline.h"
#include "filter/replay/survey.h"
#include "filter/replay/trial.h"

namespace bloomfront {
namespace {

struct ReplayBlock {
  LogBlock log;
  std::vector<TrialBlock> trials;
};

class ReplayRun {
 public:
  explicit ReplayRun(const ReplayOptions& options)
      : timed_(std::any_of(options.trials.begin(), options.trials.end(),
                           [](const TrialOptions& trial) { return !trial.expiry.rules.empty(); })),
        log_options_(options.log),
        progress_(options.progress),
        source_(options.paths, with_times(options.log, timed_), progress_, report_),
        blocks_(pipeline_slots()) {
    for (const TrialOptions& trial : options.trials) trials_.emplace_back(trial);
    for (ReplayBlock& block : blocks_) block.trials.resize(trials_.size());
  }

  ReplayReport run() {
    BlockPipeline pipeline{
        .fill = [this](std::size_t slot) { return source_.next(blocks_[slot].log); },
        .stages = {{false, [this](std::size_t slot) { parse(blocks_[slot]); }},
                   {true, [this](std::size_t slot) { count(blocks_[slot].log); }}},
        .interrupt = [this] { source_.interrupt(); }};
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      pipeline.stages.push_back(
          {true, [this, i](std::size_t slot) { trials_[i].admit(blocks_[slot].trials[i]); }});
      pipeline.stages.push_back({true, [this, i](std::size_t slot) {
                                   trials_[i].record(blocks_[slot].log, blocks_[slot].trials[i]);
                                 }});
    }
    pipeline.run();

    for (std::size_t i = 0; i < example_files_.size(); ++i) {
      report_.invalid_examples[i].file = report_.files[example_files_[i]].name;
    }
    survey_.fill_in(report_);
    note_missing_times();
    for (; !trials_.empty(); trials_.pop_front()) {
      report_.trials.push_back(trials_.front().finish(report_, log_options_, progress_));
    }
    return std::move(report_);
  }

 private:
  static LogOptions with_times(LogOptions options, bool read_times) {
    options.read_times = read_times;
    return options;
  }

  void parse(ReplayBlock& block) const {
    block.log.parse();
    for (std::size_t i = 0; i < trials_.size(); ++i) trials_[i].hash(block.log, block.trials[i]);
  }

  void count(LogBlock& log) {
    report_.urls += log.urls.size();
    report_.invalid += log.batch.bad.size();
    if (timed_) {
      for (const UrlRecord& record : log.batch.records) report_.untimed += !record.time;
    }
    survey_.add(log.urls);
    if (example_files_.size() == Verdict::kExamples) return;
    std::vector<BadLine>& bad = log.batch.bad;
    std::sort(bad.begin(), bad.end(), [](auto& a, auto& b) { return a.line < b.line; });
    for (std::size_t i = 0; i < bad.size() && example_files_.size() < Verdict::kExamples; ++i) {
      report_.invalid_examples.push_back(
          {.line = bad[i].line,
           .text = std::string(bad[i].text.substr(0, LineExample::kLongestText)),
           .reason = std::string(bad[i].reason)});
      example_files_.push_back(log.file);
    }
  }

  void note_missing_times() {
    if (report_.untimed == 0) return;
    report_.notes.push_back(
        report_.untimed == report_.urls
            ? "the logs have no times, so no URL expired; name a column of times with --time-column"
            : fmt::format("{} URLs have no readable time, and were given that of the line before",
                          format_count(report_.untimed)));
  }

  bool timed_;
  const LogOptions& log_options_;
  ReplayReport report_;
  ProgressLine progress_;
  LogSource source_;
  std::vector<ReplayBlock> blocks_;
  std::deque<Trial> trials_;
  Survey survey_;
  std::vector<std::uint32_t> example_files_;  // Their names are known only once they are read.
};

}  // namespace

ReplayReport replay(const ReplayOptions& options) { return ReplayRun(options).run(); }

}  // namespace bloomfront
