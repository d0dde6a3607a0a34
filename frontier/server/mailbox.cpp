#include "frontier/server/mailbox.h"

#include <sys/eventfd.h>

#include <system_error>

namespace bloomfront {

Mailbox::Mailbox() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

void Mailbox::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  if (task) tasks_.push_back(std::move(task));
  ::eventfd_write(event_.get(), 1);
}

void Mailbox::run_all() {
  std::unique_lock lock(mutex_);
  eventfd_t ignored = 0;
  ::eventfd_read(event_.get(), &ignored);
  const auto tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const auto& task : tasks) task();
}

void Mailbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  tasks_.clear();
}

}  // namespace bloomfront
