#include "filter/logs/line_reader.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "filter/url/byte_vector.h"

namespace bloomfront {
namespace {

// Small enough to stay in a core's own cache from the read to the hash.
constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kOverlongShown = 200;

// 0, and the place after each "\n". One search a line would be mispredicted on most lines, so each
// 64 bytes give two places whether or not they hold as many, and only more than that branch.
void find_line_starts(std::string_view text, std::vector<std::uint32_t>& starts) {
  constexpr std::size_t kStep = 4 * bytes::kLanes;
  starts.resize(std::max<std::size_t>(starts.size(), 1));
  std::size_t count = 1;
  std::size_t at = 0;
  for (; at + kStep <= text.size(); at += kStep) {
    if (count + kStep > starts.size()) starts.resize(count + 16 * kStep);
    std::uint64_t feeds = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kStep; lane += bytes::kLanes) {
      feeds |= std::uint64_t{bytes::bits(bytes::load(text.data() + at + lane) == '\n')} << lane;
    }
    const auto take_first = [&] {
      starts[count] = at + std::countr_zero(feeds | std::uint64_t{1} << 63) + 1;
      count += feeds != 0 ? 1 : 0;
      feeds &= feeds - 1;
    };
    do {
      take_first();
      take_first();
    } while (feeds != 0);
  }
  starts.resize(count);
  while ((at = text.find('\n', at)) != text.npos) starts.push_back(++at);
}

}  // namespace

void LineBlock::reserve(std::size_t capacity, std::size_t keep) {
  if (capacity <= capacity_) return;
  capacity_ = std::max(capacity, 2 * capacity_);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(text_.get(), keep, larger.get());
  text_ = std::move(larger);
}

LineReader::LineReader(const std::string& path, LineOptions options)
    : input_(path),
      options_(options),
      lone_cr_ends_line_(options.text == LineOptions::Text::kSaved) {
  options_.max_line = std::clamp<std::size_t>(options.max_line, kBlockBytes, 2'000'000'000);
}

bool LineReader::next(LineBlock& block) {
  block.overlong_ = false;
  block.first_number_ = lines_ + 1;
  std::size_t size = fill(block);
  char* text = block.text_.get();
  if (lines_ == 0 && options_.text != LineOptions::Text::kBytes) {
    size = drop_byte_order_mark(text, size);
  }
  if (ended_ && size > 0 && text[size - 1] != '\n') text[size++] = '\n';

  const std::string_view all(text, size);
  find_line_starts(all, block.starts_);
  if (!block.overlong_) rest_ = all.substr(block.starts_.back());
  lines_ += block.size();
  return block.size() > 0;
}

// Reads until a line is whole, and then for as long as that takes no waiting.
std::size_t LineReader::fill(LineBlock& block) {
  block.reserve(std::max(rest_.size(), kBlockBytes) + 1, 0);
  std::size_t size = rest_.copy(block.text_.get(), rest_.size());
  bool has_line = find_line_end(block.text_.get(), 0, size);
  while (!ended_) {
    if (has_line && (size >= kBlockBytes || !input_.ready({}))) break;
    if (!has_line && size > options_.max_line) return skip_overlong(block, size);
    const std::size_t limit =
        size < kBlockBytes ? kBlockBytes : std::min(size + kBlockBytes, options_.max_line + 1);
    block.reserve(limit + 1, size);
    const std::size_t count = input_.read({block.text_.get() + size, limit - size});
    ended_ = count == 0;
    has_line |= find_line_end(block.text_.get(), size, size + count);
    size += count;
  }
  return size;
}

// Also turns each "\r" that ends a line by itself into "\n".
bool LineReader::find_line_end(char* text, std::size_t from, std::size_t size) {
  const std::string_view all(text, size);
  bool found = all.find('\n', from) != all.npos;
  seen_line_feed_ |= found;
  if (options_.text == LineOptions::Text::kWritten && !seen_line_feed_ && !lone_cr_ends_line_ &&
      (ended_ || size >= kBlockBytes) && all.find('\r') + 1 < size && all.find('\r') != all.npos) {
    lone_cr_ends_line_ = true;
    from = 0;
  }
  if (!lone_cr_ends_line_) return found;
  // A last "\r" waits for the byte after it.
  for (std::size_t at = from - (from > 0); (at = all.find('\r', at)) != all.npos; ++at) {
    if (at + 1 < size && text[at + 1] != '\n') {
      text[at] = '\n';
      found = true;
    }
  }
  return found;
}

std::size_t LineReader::drop_byte_order_mark(char* text, std::size_t size) const {
  const std::string_view all(text, size);
  if (all.starts_with("\xff\xfe") || all.starts_with("\xfe\xff")) {
    throw std::runtime_error(input_.name() +
                             " is UTF-16 text; save it as UTF-8, or pipe it through "
                             "iconv -f UTF-16 -t UTF-8");
  }
  if (!all.starts_with("\xef\xbb\xbf")) return size;
  std::memmove(text, text + 3, size - 3);
  return size - 3;
}

std::size_t LineReader::skip_overlong(LineBlock& block, std::size_t size) {
  char last = block.text_[size - 1];
  rest_.resize(kBlockBytes);
  while (true) {
    rest_[0] = last;
    const std::size_t count = 1 + input_.read({rest_.data() + 1, kBlockBytes - 1});
    ended_ = count == 1;
    if (ended_ || find_line_end(rest_.data(), 1, count)) {
      rest_.resize(count);
      rest_.erase(0, ended_ ? count : rest_.find('\n') + 1);
      break;
    }
    last = rest_[count - 1];
  }
  ++overlong_lines_;
  block.overlong_ = true;
  block.text_[kOverlongShown] = '\n';
  return kOverlongShown + 1;
}

}  // namespace bloomfront
