#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "worker/fetch/page.h"

namespace bloomfront {

// Turns pages into WARC 1.1 records, a gzip member each. Not thread-safe.
class WarcEncoder {
 public:
  // `sink` gets the compressed bytes in order, a bounded piece at a time.
  explicit WarcEncoder(std::function<void(std::string_view)> sink);
  ~WarcEncoder();

  void write_info(std::string_view file_name, std::string_view user_agent);
  // The response, and then the request.
  void write_page(const Page& page, std::string_view user_agent);

  // Hands the sink all that has been written.
  void flush();
  [[nodiscard]] std::size_t unflushed() const { return used_; }

 private:
  using Pieces = std::initializer_list<std::string_view>;

  [[nodiscard]] std::string new_id();
  [[nodiscard]] std::string digest_of(Pieces pieces);
  void write_record(std::string_view type, std::string_view id,
                    std::chrono::system_clock::time_point date, std::string_view fields,
                    std::string_view head, std::string_view body);
  void compress(Pieces pieces);

  struct Engines;
  std::unique_ptr<Engines> engines_;
  std::function<void(std::string_view)> sink_;
  std::size_t used_ = 0;
};

// `time` in UTC, laid out by strftime.
[[nodiscard]] std::string format_utc(std::chrono::system_clock::time_point time,
                                     const char* layout);

}  // namespace bloomfront
