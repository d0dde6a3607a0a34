#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "filter/bloom/options.h"
#include "filter/url/dedup_key.h"

namespace bloomfront {

struct DedupOptions {
  enum class Mode : std::uint8_t {
    kUrls,       // Compares URLs by their dedup key, and other lines as text.
    kCanonical,  // The same, but writes URLs as the URL Standard does.
    kRaw,        // Compares bytes.
  };
  std::vector<std::string> paths;  // None: standard input.
  Mode mode = Mode::kUrls;
  FilterOptions filter;
  bool fit_capacity = true;  // Replaces filter.capacity by what the input needs.
  KeyRules rules;
  std::filesystem::path state;  // Empty: nothing is remembered.
  int output = 1;               // A file descriptor.
  bool progress = false;
};

// Writes each line that has not been seen before, in order. Returns early if the output is a pipe
// that nobody reads, provided that SIGPIPE is ignored.
void dedup(const DedupOptions& options);

}  // namespace bloomfront
