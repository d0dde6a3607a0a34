#include "frontier/store/output_files.h"

#include <fcntl.h>

#include <utility>

#include "frontier/core/crawl_record.h"

namespace bloomfront {
namespace {

// Writing this much takes several times as long as waking a thread.
constexpr std::size_t kBytesWorthAThread = 32 << 10;
constexpr std::size_t kMaxQueuedBytes = 4 << 20;

std::size_t size_of(const OutputFiles::Parts& parts) {
  return parts[OutputFiles::kRecords].size() + parts[OutputFiles::kLinks].size();
}

}  // namespace

OutputFiles::OutputFiles(const std::filesystem::path& directory)
    : paths_{directory / "crawl.jsonl", directory / "links.tsv"} {}

OutputFiles::~OutputFiles() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void OutputFiles::open(std::size_t index) {
  if (!files_[index]) files_[index].emplace(paths_[index], O_WRONLY | O_CREAT | O_APPEND);
}

void OutputFiles::cut_back_to(const Mark& mark) {
  for (std::size_t index = 0; index < kCount; ++index) {
    if (index != kRecords && !std::filesystem::exists(paths_[index])) continue;
    open(index);
    const File& file = *files_[index];
    file.shorten_to(mark.lengths[index]);
    written_.lengths[index] = file.size();
  }
}

void OutputFiles::append(std::uint64_t batch, Parts& parts) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || size_of(queued_) < kMaxQueuedBytes; });
  for (std::size_t index = 0; index < kCount; ++index) {
    queued_[index] += parts[index];
    parts[index].clear();
  }
  queued_batch_ = batch;
  if (!handed_over_ && size_of(queued_) < kBytesWorthAThread) {
    write_queued(lock);
  } else if (!std::exchange(handed_over_, true)) {
    if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
    changed_.notify_all();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void OutputFiles::run() {
  for (std::unique_lock lock(mutex_);; handed_over_ = false) {
    changed_.wait(lock, [&] { return handed_over_ || closing_; });
    if (!handed_over_) return;
    write_queued(lock);
  }
}

void OutputFiles::write_queued(std::unique_lock<std::mutex>& lock) {
  while (!failure_ && (written_.batch != queued_batch_ || size_of(queued_) > 0)) {
    writing_.swap(queued_);
    Mark mark{queued_batch_, written_.lengths};
    lock.unlock();
    try {
      write(mark);
      lock.lock();
      written_ = mark;
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
    }
    changed_.notify_all();
  }
}

void OutputFiles::write(Mark& mark) {
  lines_.clear();
  append_json_lines(lines_, writing_[kRecords]);
  for (std::size_t index = 0; index < kCount; ++index) {
    const std::string& text = index == kRecords ? lines_ : writing_[index];
    if (text.empty()) continue;
    open(index);
    files_[index]->write_at(mark.lengths[index], text.data(), text.size());
    mark.lengths[index] += text.size();
    writing_[index].clear();
  }
}

OutputFiles::Mark OutputFiles::sync(std::uint64_t batch) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || written_.batch >= batch; });
  if (failure_) std::rethrow_exception(failure_);
  const Mark mark = written_;
  lock.unlock();
  for (std::size_t index = 0; index < kCount; ++index) {
    if (mark.lengths[index] > 0) files_[index]->sync();
  }
  return mark;
}

}  // namespace bloomfront
