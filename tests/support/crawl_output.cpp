#include "tests/support/crawl_output.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "tests/support/files.h"

namespace bloomfront::testing {
namespace {

template <typename Value>
void read_field(const nlohmann::json& object, const char* key, Value& value) {
  if (object.contains(key) && !object[key].is_null()) object[key].get_to(value);
}

std::string take_gzip_member(std::string_view& bytes) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  inflateInit2(&stream, 31);
  std::string text;
  std::array<char, 16384> piece;
  int result = Z_OK;
  while (result == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    result = inflate(&stream, Z_NO_FLUSH);
    text.append(piece.data(), piece.size() - stream.avail_out);
  }
  inflateEnd(&stream);
  if (result != Z_STREAM_END) throw std::runtime_error("a gzip member is damaged or torn");
  bytes.remove_prefix(stream.total_in);
  return text;
}

WarcRecord parse_warc_record(const std::string& text) {
  const std::size_t head_end = text.find("\r\n\r\n");
  if (!text.starts_with("WARC/1.1\r\n") || head_end == std::string::npos) {
    throw std::runtime_error("a gzip member is no WARC record");
  }
  WarcRecord record;
  for (std::size_t at = text.find("\r\n"); at < head_end;) {
    const std::size_t colon = text.find(": ", at);
    const std::size_t end = text.find("\r\n", colon);
    record.fields[text.substr(at + 2, colon - at - 2)] = text.substr(colon + 2, end - colon - 2);
    at = end;
  }
  const std::size_t size = std::stoull(record.fields.at("Content-Length"));
  if (text.size() != head_end + size + 8 || !text.ends_with("\r\n\r\n")) {
    throw std::runtime_error("a WARC record has the wrong Content-Length");
  }
  record.block = text.substr(head_end + 4, size);
  return record;
}

nlohmann::json value_in(std::string_view object, const std::string& key) {
  return nlohmann::json::parse(std::string(object)).at(nlohmann::json::json_pointer("/" + key));
}

}  // namespace

std::vector<CrawlRecord> read_crawl_log(const std::filesystem::path& crawl_directory) {
  std::vector<CrawlRecord> records;
  std::istringstream lines(read_file(crawl_directory / "crawl.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    const auto object = nlohmann::json::parse(line);
    CrawlRecord& record = records.emplace_back();
    read_field(object, "url", record.url);
    read_field(object, "outcome", record.outcome);
    read_field(object, "status", record.status);
    read_field(object, "reason", record.reason);
    read_field(object, "depth", record.depth);
    read_field(object, "parent", record.parent);
    read_field(object, "type", record.type);
    read_field(object, "bytes", record.bytes);
  }
  return records;
}

std::uint64_t json_count(std::string_view object, const std::string& key) {
  return value_in(object, key).get<std::uint64_t>();
}

std::string json_text(std::string_view object, const std::string& key) {
  return value_in(object, key).get<std::string>();
}

std::vector<std::filesystem::path> warc_files(const std::filesystem::path& crawl_directory) {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(crawl_directory / "warc", absent)) {
    if (entry.path().string().ends_with(".warc.gz")) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<WarcRecord> read_warc_records(const std::filesystem::path& crawl_directory) {
  std::vector<WarcRecord> records;
  for (const auto& file : warc_files(crawl_directory)) {
    const std::string bytes = read_file(file);
    std::string_view rest = bytes;
    do {
      records.push_back(parse_warc_record(take_gzip_member(rest)));
    } while (!rest.empty());
  }
  return records;
}

std::string gzip_of(std::string_view bytes, int window_bits) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace bloomfront::testing
