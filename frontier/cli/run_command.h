#pragma once

#include "config/command.h"

namespace bloomfront {

// What `crawl` and `frontier` share.
[[nodiscard]] std::vector<Flag> run_flags();
[[nodiscard]] int run_crawl_or_frontier(const Arguments& arguments, std::size_t local_workers);

}  // namespace bloomfront
