#include "worker/warc/archive.h"

#include <sys/eventfd.h>

#include <system_error>

namespace bloomfront {

Archive::Archive(std::filesystem::path directory)
    : directory_(std::move(directory)), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
}

void Archive::configure(const wire::FetchSettings& settings) {
  const std::lock_guard lock(mutex_);
  settings_.set_user_agent(settings.user_agent());
  settings_.set_warc_size(settings.warc_size());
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

bool Archive::attempt(const std::function<void()>& step) {
  if (!failure().empty()) return false;
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    failure_ = error.what();
    return false;
  }
}

void Archive::write_pages(Pages& pages) {
  std::unique_lock lock(mutex_);
  const wire::FetchSettings settings = settings_;
  lock.unlock();
  std::vector<Unsynced> batch;
  batch.reserve(pages.size());
  for (auto& page : pages) batch.push_back({std::move(page)});
  const bool written = attempt([&] {
    for (Unsynced& unsynced : batch) write_page(unsynced, settings);
    records_->flush();
  });
  if (!written) file_.reset();
  syncer_.add(std::move(batch));
}

void Archive::write_page(Unsynced& unsynced, const wire::FetchSettings& settings) {
  if (!records_) records_.emplace([this](std::string_view bytes) { file_->append(bytes); });
  if (!file_) {
    file_ = std::make_shared<WarcFile>(directory_);
    records_->write_info(file_->name(), settings.user_agent());
  }
  records_->write_page(*unsynced.page, settings.user_agent());
  unsynced.file = file_;
  unsynced.end = file_->size() + records_->unflushed();
  if (settings.warc_size() != 0 && unsynced.end >= settings.warc_size()) {
    records_->flush();
    file_.reset();
  }
}

void Archive::sync_pages(std::vector<Unsynced>& batch) {
  const bool synced = attempt([&batch] {
    for (auto at = batch.begin(); at != batch.end(); ++at) {
      if (at + 1 == batch.end() || at[1].file != at->file) at->file->sync(at->end);
    }
  });
  const std::lock_guard lock(mutex_);
  for (Unsynced& unsynced : batch) {
    Page& page = *written_.emplace_back(std::move(unsynced.page));
    if (!synced) page.report = returned(page.lease);
  }
  eventfd_write(wake_.get(), 1);
}

}  // namespace bloomfront
