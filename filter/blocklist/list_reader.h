#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filter/blocklist/blocklist.h"
#include "filter/blocklist/entry.h"
#include "filter/logs/csv.h"
#include "filter/logs/line_reader.h"

namespace bloomfront {

// Reads lists as they are published: an entry a line, hosts files, and tables with a label column.
class ListReader {
 public:
  struct Item {
    ListEntry entry;
    std::string_view label;
    std::string_view line;  // As written.
    std::uint64_t number;
  };
  using Take = std::function<void(const Item&)>;

  ListReader(const std::string& path, Blocklist::Warn warn);

  // A line may give several items. Warns of the first lines that it does not understand.
  // `after_block` is called before each wait for more input, and at the end.
  void read(const Take& take, const std::function<void()>& after_block = {});

  [[nodiscard]] std::uint64_t not_understood() const { return not_understood_; }
  [[nodiscard]] const std::string& name() const { return reader_.input().name(); }

 private:
  struct Header {
    char separator;
    std::size_t entry;
    std::optional<std::size_t> label;
  };
  // What a comma or semicolon after a URL means, in a list without a header.
  enum class Commas : std::uint8_t { kInUrls, kSeparate, kEither };

  void judge_commas(const LineBlock& block);
  void read_line(std::string_view line, std::uint64_t number);
  bool understand(std::string_view text);
  bool read_header(std::string_view text);
  bool read_headed_row(std::string_view text);
  bool read_row(std::string_view text, char separator);
  bool read_words(std::string_view text);
  bool emit(std::string_view word, std::string_view label = {});
  [[noreturn]] void fail_on_open_quote() const;
  void reject();

  LineReader reader_;
  Blocklist::Warn warn_;
  const Take* take_ = nullptr;
  std::optional<Header> header_;
  Commas commas_ = Commas::kInUrls;
  std::string_view line_;
  std::uint64_t number_ = 0;
  std::string open_record_;  // A row whose quoted field goes on in the next line.
  std::uint64_t not_understood_ = 0;
  bool warned_of_host_label_ = false;
  CsvRow row_;
  std::vector<std::string_view> words_;
  std::string scratch_;
};

// Text from a list, cut to a readable length, on one line and safe to print.
[[nodiscard]] std::string shown_text(std::string_view text);

}  // namespace bloomfront
