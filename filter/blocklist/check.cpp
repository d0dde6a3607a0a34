#include "filter/blocklist/contents.h"
#include "filter/blocklist/list_reader.h"

namespace bloomfront {

// A block of lines is looked up at once, which is several times as fast as line by line.
Blocklist::Checked Blocklist::check(const std::filesystem::path& list, const Listed& listed,
                                    const Warn& warn) const {
  struct Asked {
    std::uint64_t number;
    std::size_t line_end;  // In `lines`.
    std::size_t keys_end;  // In `keys`.
  };
  std::vector<Asked> asked;
  std::string lines;
  EntryKeys keys;
  std::vector<std::uint32_t> numbers;
  Checked checked;

  const auto ask = [&](const ListReader::Item& item) {
    ++checked.entries;
    contents_->kinds.append_keys(item.entry, keys);
    if (asked.empty() || asked.back().number != item.number) {
      lines += item.line;
      asked.push_back({item.number, lines.size()});
    }
    asked.back().keys_end = keys.size();
  };
  const auto answer = [&] {
    numbers.resize(keys.size());
    contents_->table.find(keys, numbers);
    Asked before{};
    for (const Asked& line : asked) {
      const auto own = std::span(numbers).first(line.keys_end).subspan(before.keys_end);
      if (const std::optional<Label> label = contents_->first_label(own)) {
        listed({lines.data() + before.line_end, line.line_end - before.line_end}, *label);
      }
      before = line;
    }
    asked.clear();
    lines.clear();
    keys.resize(0);  // clear() would give its memory back.
  };
  ListReader reader(list, warn);
  reader.read(ask, answer);
  checked.not_understood = reader.not_understood();
  return checked;
}

}  // namespace bloomfront
