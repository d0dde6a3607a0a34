#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "filter/logs/url_reader.h"

namespace bloomfront {

// The seeds of `crawl`, `frontier` and `add`: URLs from the command line, then those of files.
class SeedReader {
 public:
  // Throws std::invalid_argument if one of `urls` is not an http(s) URL.
  SeedReader(const std::vector<std::string>& urls, const std::vector<std::string>& files,
             LogOptions options = {});

  // The next canonical URLs, one a line, valid until pop(). Empty at the end. A line of a file
  // that is no URL is reported on standard error; a file with only such lines is an error.
  [[nodiscard]] std::string_view front();
  void pop() { lines_.clear(); }

  [[nodiscard]] std::uint64_t invalid() const { return invalid_; }

 private:
  void read_batch();
  void close_file();
  void pass_over(std::uint64_t line, std::string_view text, std::string_view why);

  std::deque<std::string> files_;
  LogOptions options_;
  std::unique_ptr<UrlReader> reader_;
  UrlBatch batch_;
  std::size_t next_record_ = 0;
  std::string lines_;
  std::string scratch_;
  std::uint64_t invalid_ = 0;
  std::uint64_t valid_in_file_ = 0;
  std::vector<std::string> complaints_;  // Of this file, held back until it has shown a URL.
};

}  // namespace bloomfront
