#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "frontier/protocol/descriptor.h"

namespace bloomfront {

// Raises the limit on open files, often 1,024, as far as it goes, and returns it. Call it before
// any thread starts: it also makes room in the kernel's table for `usual` files, and with threads
// each doubling of that table stops the caller for 10 to 40 ms.
inline rlim_t allow_most_open_files(rlim_t usual) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  const auto highest = static_cast<int>(std::min(usual, files.rlim_cur) - 1);
  const Descriptor copy(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, highest));
  return files.rlim_cur;
}

}  // namespace bloomfront
