#include "frontier/server/signals.h"

#include <sys/signalfd.h>

#include <csignal>
#include <system_error>

namespace bloomfront {

Signals::Signals() {
  // A closed pipe and a file size limit are then errors that can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, no worker could be waited for.
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&set, signal);
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  descriptor_ = Descriptor(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) throw std::system_error(errno, std::generic_category(), "signalfd");
}

int Signals::interrupts() {
  for (signalfd_siginfo info{}; ::read(descriptor_.get(), &info, sizeof info) > 0;) {
    if (info.ssi_signo != SIGCHLD) ++interrupts_;
  }
  return interrupts_;
}

}  // namespace bloomfront
