#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Readers of what a crawl leaves behind. They share no code with the writers, and throw on anything
// malformed.
namespace bloomfront::testing {

// A line of crawl.jsonl. A null or absent field is empty or 0.
struct CrawlRecord {
  std::string url;
  std::string outcome;
  int status = 0;
  std::string reason;
  int depth = 0;
  std::string parent;
  std::string type;
  std::uint64_t bytes = 0;
};
[[nodiscard]] std::vector<CrawlRecord> read_crawl_log(const std::filesystem::path& crawl_directory);

// One value of the object that --json prints. "outer/inner" names one in a nested object.
[[nodiscard]] std::uint64_t json_count(std::string_view object, const std::string& key);
[[nodiscard]] std::string json_text(std::string_view object, const std::string& key);

struct WarcRecord {
  std::map<std::string, std::string> fields;
  std::string block;
};
// In order of their names.
[[nodiscard]] std::vector<std::filesystem::path> warc_files(
    const std::filesystem::path& crawl_directory);
// From every file, each gzip member of which must be one whole record.
[[nodiscard]] std::vector<WarcRecord> read_warc_records(
    const std::filesystem::path& crawl_directory);

// By zlib. `window_bits` of 15 gives a zlib stream, and -15 a bare one.
[[nodiscard]] std::string gzip_of(std::string_view bytes, int window_bits = 31);

}  // namespace bloomfront::testing
