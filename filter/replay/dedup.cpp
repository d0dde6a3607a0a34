#include "filter/replay/dedup.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

#include "filter/bloom/file_journal.h"
#include "filter/logs/text.h"
#include "filter/replay/block_pipeline.h"
#include "filter/replay/dedup_state.h"
#include "filter/replay/file_sequence.h"
#include "filter/replay/fitted_gate.h"
#include "filter/replay/repeat_cache.h"

namespace bloomfront {
namespace {

using DedupMode = DedupOptions::Mode;

constexpr std::size_t kLongestDedupLine = 1'000'000'000;
constexpr std::chrono::seconds kDedupSyncPause{1};

struct DedupBlock {
  LineBlock lines;
  std::optional<std::uint64_t> expected_lines;  // In all of the input.
  std::vector<Fingerprint> fingerprints;        // Of the lines that the gate is asked about.
  std::vector<std::uint32_t> places;            // Which lines those are.
  std::vector<std::uint8_t> admitted;
  // With --canonical: the lines that are printed in another form, in order, and their new text.
  struct Rewrite {
    std::size_t line, begin, size;
  };
  std::vector<Rewrite> rewrites;
  std::string rewritten;
};

struct OutputClosed {};

[[noreturn]] void fail_to_write() {
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void write_all(int output, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(output, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd room{output, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else if (errno == EPIPE) {
      throw OutputClosed{};
    } else if (errno != EINTR) {
      fail_to_write();
    }
  }
}

class DedupRun {
 public:
  explicit DedupRun(const DedupOptions& options)
      : options_(options),
        progress_(options.progress),
        files_(options.paths, progress_),
        blocks_(pipeline_slots()) {
    if (!options.state.empty()) {
      state_.emplace(options.state, options.mode == DedupMode::kRaw, options.rules,
                     options.filter.seed);
    }
    seed_ = state_ ? state_->seed() : options.filter.seed.value_or(random_seed());
    FilterOptions filter = options.filter;
    filter.seed = seed_;
    const auto show_rebuild = [this](std::uint64_t done, std::uint64_t total) {
      progress_.update([&] {
        return "recalled " + format_count(done) + " of " + format_count(total) + " lines";
      });
    };
    gate_.emplace(filter, options.fit_capacity,
                  GateSources{.journal = state_ ? static_cast<Journal&>(*state_) : journal_,
                              .snapshot = state_ ? state_->snapshot() : "",
                              .progress = show_rebuild});
  }

  void run() {
    const BlockPipeline pipeline{
        .fill = [this](std::size_t slot) { return read(blocks_[slot]); },
        .stages = {{false, [this](std::size_t slot) { hash(blocks_[slot]); }},
                   {true, [this](std::size_t slot) { admit(blocks_[slot]); }},
                   {true, [this](std::size_t slot) { print(blocks_[slot]); }}},
        .interrupt = [this] { files_.interrupt(); }};
    try {
      pipeline.run();
    } catch (const OutputClosed&) {
      gate_.reset();  // It holds lines that were never printed.
    }
    if (!state_) return;
    sync();
    Gate* const gate = gate_ ? gate_->gate() : nullptr;
    if (gate == nullptr || !gate->snapshot_due()) return;
    const std::unique_ptr<SnapshotWriter> writer = gate->begin_snapshot();
    while (!writer->step()) continue;
    writer->publish();
  }

 private:
  // After a power cut, the state must not hold lines that the output has lost. A pipe has no sync.
  void sync() {
    if (::fdatasync(options_.output) != 0 && errno != EINVAL && errno != EROFS) fail_to_write();
    state_->sync();
    synced_at_ = std::chrono::steady_clock::now();
  }

  bool read(DedupBlock& block) {
    LineBlock& lines = block.lines;
    while (!reader_ || !reader_->next(lines)) {
      const std::optional<std::string> path = files_.next_path();
      if (!path) return false;
      const bool raw = options_.mode == DedupMode::kRaw;
      reader_.emplace(*path,
                      LineOptions{raw ? LineOptions::Text::kBytes : LineOptions::Text::kWritten,
                                  kLongestDedupLine});
      files_.watch(*reader_);
    }
    if (lines.overlong()) {
      throw std::runtime_error(reader_->input().name() + ":" + std::to_string(lines.number(0)) +
                               ": the line is over 1 GB long; give text with line ends");
    }
    block.expected_lines = files_.expected_lines();
    files_.show_progress();
    return true;
  }

  void hash(DedupBlock& block) const {
    block.fingerprints.resize(block.lines.size());
    block.rewrites.clear();
    block.rewritten.clear();
    options_.mode == DedupMode::kRaw ? hash_bytes(block) : hash_urls(block);
    repeats_.drop_known(block.fingerprints, block.places);
  }

  void hash_bytes(DedupBlock& block) const {
    for (std::size_t i = 0; i < block.lines.size(); ++i) {
      const std::string_view line = block.lines.written(i);
      block.fingerprints[i] = fingerprint_of(line.substr(0, line.size() - 1), seed_);
    }
  }

  void hash_urls(DedupBlock& block) const {
    std::string url_scratch;
    std::string key_scratch;
    for (std::size_t i = 0; i < block.lines.size(); ++i) {
      const std::string_view line = block.lines.line(i);
      const std::optional<UrlView> url = parse_url(trim_blanks(line), url_scratch);
      block.fingerprints[i] =
          fingerprint_of(url ? dedup_key(*url, options_.rules, key_scratch) : line, seed_);
      if (url && options_.mode == DedupMode::kCanonical &&
          (url->text.data() != line.data() ||
           url->text.size() + 1 != block.lines.written(i).size())) {
        block.rewrites.push_back({i, block.rewritten.size(), url->text.size() + 1});
        block.rewritten.append(url->text) += '\n';
      }
    }
  }

  void admit(DedupBlock& block) {
    block.admitted.resize(block.fingerprints.size());
    gate_->admit(block.fingerprints, block.lines.size(), block.expected_lines, block.admitted);
  }

  void print(DedupBlock& block) {
    // What the cache holds depends on timing, and a fixed seed promises the same drops each time.
    if (!options_.filter.seed)
      repeats_.note(block.fingerprints, block.admitted, block.lines.size());
    // Listing the new lines first avoids a branch that is wrong half of the time.
    chosen_.resize(block.admitted.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.admitted.size(); ++i) {
      chosen_[count] = i;
      count += block.admitted[i];
    }
    output_.clear();
    auto rewrite = block.rewrites.begin();
    for (std::size_t place = 0; place < count; ++place) {
      const std::size_t line = block.places[chosen_[place]];
      while (rewrite != block.rewrites.end() && rewrite->line < line) ++rewrite;
      if (rewrite != block.rewrites.end() && rewrite->line == line) {
        output_.append(block.rewritten, rewrite->begin, rewrite->size);
      } else {
        output_.append(block.lines.written(line));
      }
      block.fingerprints[place] = block.fingerprints[chosen_[place]];
    }
    write_all(options_.output, output_);
    if (!state_) return;
    state_->commit(std::span(block.fingerprints).first(count));
    if (count > 0 && std::chrono::steady_clock::now() >= synced_at_ + kDedupSyncPause) sync();
  }

  const DedupOptions& options_;
  ProgressLine progress_;
  FileSequence files_;
  std::optional<LineReader> reader_;
  std::optional<DedupState> state_;
  std::chrono::steady_clock::time_point synced_at_ = std::chrono::steady_clock::now();
  FileJournal journal_;
  std::uint64_t seed_ = 0;
  std::optional<FittedGate> gate_;
  RepeatCache repeats_;
  std::vector<DedupBlock> blocks_;
  std::vector<std::uint32_t> chosen_;
  std::string output_;
};

}  // namespace

void dedup(const DedupOptions& options) { DedupRun(options).run(); }

}  // namespace bloomfront
