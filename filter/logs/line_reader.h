#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "filter/logs/input.h"

namespace bloomfront {

// Consecutive whole lines and the memory that holds them. Reuse one to avoid allocation.
class LineBlock {
 public:
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  // Counted from 1.
  [[nodiscard]] std::uint64_t number(std::size_t index) const { return first_number_ + index; }
  // With its line end. A last line that had none is given "\n".
  [[nodiscard]] std::string_view written(std::size_t index) const {
    return {text_.get() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  // Without "\n" or "\r\n".
  [[nodiscard]] std::string_view line(std::size_t index) const {
    std::string_view text = written(index);
    text.remove_suffix(text.size() > 1 && text[text.size() - 2] == '\r' ? 2 : 1);
    return text;
  }
  // If true, the block holds only the beginning of one line that passed the limit.
  [[nodiscard]] bool overlong() const { return overlong_; }

 private:
  friend class LineReader;
  void reserve(std::size_t capacity, std::size_t keep);

  std::unique_ptr<char[]> text_;
  std::size_t capacity_ = 0;
  std::vector<std::uint32_t> starts_{0};
  std::uint64_t first_number_ = 1;
  bool overlong_ = false;
};

struct LineOptions {
  enum class Text : std::uint8_t {
    kSaved,    // Drops a byte order mark, refuses UTF-16, and a lone "\r" ends a line too.
    kWritten,  // The same, but a lone "\r" ends lines only in a file that has no "\n".
    kBytes,    // Only "\n" means anything.
  };
  Text text = Text::kSaved;
  std::size_t max_line = 1'000'000;  // Bytes; at least one block, at most 2 GB.
};

// Splits an Input into blocks of lines:
//   for (LineBlock block; reader.next(block);)
//     for (std::size_t i = 0; i < block.size(); ++i) use(block.line(i), block.number(i));
class LineReader {
 public:
  explicit LineReader(const std::string& path, LineOptions options = {});

  // False at the end. Slow input is handed over as soon as one line is whole.
  [[nodiscard]] bool next(LineBlock& block);

  [[nodiscard]] Input& input() { return input_; }
  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] std::uint64_t overlong_lines() const { return overlong_lines_; }

 private:
  std::size_t fill(LineBlock& block);
  std::size_t drop_byte_order_mark(char* text, std::size_t size) const;
  bool find_line_end(char* text, std::size_t from, std::size_t size);
  std::size_t skip_overlong(LineBlock& block, std::size_t size);

  Input input_;
  LineOptions options_;
  std::string rest_;  // Read, but past the last line handed over.
  std::uint64_t lines_ = 0;
  std::uint64_t overlong_lines_ = 0;
  bool lone_cr_ends_line_;
  bool seen_line_feed_ = false;
  bool ended_ = false;
};

}  // namespace bloomfront
