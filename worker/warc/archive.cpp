#include "worker/warc/archive.h"

#include <sys/eventfd.h>

#include <system_error>

namespace bloomfront {
namespace {

void move_pages(Archive::Pages& from, Archive::Pages& to) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
  from.clear();
}

}  // namespace

Archive::Archive(std::filesystem::path directory)
    : directory_(std::move(directory)), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
}

Archive::~Archive() = default;

void Archive::configure(const wire::FetchSettings& settings) {
  const std::lock_guard lock(mutex_);
  settings_.set_user_agent(settings.user_agent());
  settings_.set_warc_size(settings.warc_size());
}

void Archive::write(Pages& pages) {
  if (pages.empty()) return;
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  {
    const std::lock_guard lock(mutex_);
    move_pages(pages, waiting_);
  }
  has_pages_.notify_one();
}

Archive::Pages Archive::take_written() {
  eventfd_t ignored = 0;
  eventfd_read(wake_.get(), &ignored);
  const std::lock_guard lock(mutex_);
  return std::exchange(written_, {});
}

std::string Archive::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Archive::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_pages_.wait(lock, stop, [this] { return !waiting_.empty(); }) &&
         !stop.stop_requested()) {
    Pages pages = std::exchange(waiting_, {});
    const wire::FetchSettings settings = settings_;
    std::string failure = failure_;
    lock.unlock();
    try {
      if (failure.empty()) write_batch(pages, settings);
    } catch (const std::exception& error) {
      failure = error.what();
      file_.reset();
    }
    if (!failure.empty()) {
      for (const auto& page : pages) {
        page->report.Clear();
        page->report.set_lease(page->lease.id());
        page->report.set_outcome(wire::Report::RETURNED);
      }
    }
    lock.lock();
    failure_ = std::move(failure);
    move_pages(pages, written_);
    eventfd_write(wake_.get(), 1);
  }
}

void Archive::write_batch(const Pages& pages, const wire::FetchSettings& settings) {
  if (!records_) records_.emplace([this](std::string_view bytes) { file_->append(bytes); });
  for (const auto& page : pages) {
    if (!file_) {
      file_.emplace(directory_);
      records_->write_info(file_->name(), settings.user_agent());
    }
    records_->write_page(*page, settings.user_agent());
    if (settings.warc_size() != 0 &&
        file_->size() + records_->unflushed() >= settings.warc_size()) {
      sync();
      file_.reset();
    }
  }
  if (file_) sync();
}

void Archive::sync() {
  records_->flush();
  file_->sync();
}

}  // namespace bloomfront
