#include "filter/bloom/options.h"

#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

namespace bloomfront {
namespace {

void require_between(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "filter.%s is %g; it must be from %g to %g", name, value,
                least, most);
  throw std::invalid_argument(text.data());
}

// The tightest limit on this process's control group and those above it, in either version.
std::uint64_t control_group_limit() {
  std::uint64_t tightest = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* name = unified ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (;; group = group.parent_path()) {
      std::uint64_t limit = 0;
      if (std::ifstream(root + (group / name).string()) >> limit) {
        tightest = std::min(tightest, limit);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return tightest;
}

}  // namespace

void validate(const FilterOptions& options) {
  require_between("capacity", static_cast<double>(options.capacity), 1, kMaxCapacity);
  require_between("error-rate", options.error_rate, kMinErrorRate, kMaxErrorRate);
  require_between("growth", options.growth, kMinGrowth, kMaxGrowth);
  require_between("tightening", options.tightening, kMinTightening, kMaxTightening);
  require_between("max-stages", options.max_stages, 1, kMaxStages);
}

Bytes default_max_memory() {
  static const Bytes half = [] {
    auto allowed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      rlimit limit{};
      if (getrlimit(resource, &limit) == 0) {
        allowed = std::min<std::uint64_t>(allowed, limit.rlim_cur);
      }
    }
    return Bytes{std::min(allowed, control_group_limit()) / 2};
  }();
  return half;
}

Bytes memory_limit(const FilterOptions& options) {
  return options.max_memory ? *options.max_memory : default_max_memory();
}

std::uint64_t random_seed() {
  std::uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot draw a random seed");
  }
  return seed;
}

MemoryLimitError::MemoryLimitError(std::uint64_t keys, Bytes needed, Bytes limit)
    : std::runtime_error((keys == 0 ? "the filter needs " + format_bytes(needed) + " to start"
                                    : "the filter is full at " + format_count(keys) +
                                          " URLs and needs " + format_bytes(needed) + " to grow") +
                         ", but filter.max-memory is " + format_bytes(limit) +
                         "; raise filter.max-memory or filter.error-rate" +
                         (keys == 0 ? ", or lower filter.capacity" : "")) {}

}  // namespace bloomfront
