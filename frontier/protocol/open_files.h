#pragma once

#include <sys/resource.h>

namespace bloomfront {

// Raises the limit on open files, often 1,024, as far as it goes, and returns it.
inline rlim_t allow_most_open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

}  // namespace bloomfront
