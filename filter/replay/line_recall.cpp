#include "filter/replay/line_recall.h"

#include <stdexcept>

namespace bloomfront {
namespace {

struct KeptLine {
  std::uint64_t line : 48;
  std::uint64_t size : 16;
};

// Fills in the text of `examples`, which are lines of one file, in order.
void read_again(std::span<LineExample> examples, const LogOptions& options) {
  try {
    UrlReader reader(examples[0].file, options);
    for (UrlBatch batch; !examples.empty() && reader.next(batch);) {
      for (const UrlRecord& record : batch.records) {
        if (examples.empty() || record.line != examples[0].line) continue;
        examples[0].text = record.url.substr(0, LineExample::kLongestText);
        examples = examples.subspan(1);
      }
    }
  } catch (const std::runtime_error&) {
    return;  // A log that was rotated away meanwhile must not cost the whole report.
  }
}

}  // namespace

std::uint64_t LineRecall::keep(const UrlRecord& record) {
  const std::string_view text = record.url.substr(0, LineExample::kLongestText);
  const KeptLine kept{record.line, text.size()};
  const std::uint64_t offset = kept_.append(&kept, sizeof kept);
  kept_.append(text.data(), text.size());
  return offset;
}

void LineRecall::read_kept(LineExample& example, std::uint64_t offset) const {
  KeptLine kept{};
  kept_.read(offset, &kept, sizeof kept);
  example.line = kept.line;
  example.text.resize(kept.size);
  kept_.read(offset + sizeof kept, example.text.data(), kept.size);
}

std::vector<LineExample> LineRecall::recall(std::span<const std::uint64_t> marks,
                                            const std::vector<ReplayReport::File>& files,
                                            const LogOptions& options) const {
  std::vector<LineExample> examples;
  for (std::size_t i = 0, first_of_file = 0; i < marks.size(); ++i) {
    const ReplayReport::File& file = files[marks[i] >> kPlaceBits];
    const std::uint64_t place = marks[i] & ((std::uint64_t{1} << kPlaceBits) - 1);
    examples.push_back({.file = file.name, .line = place});
    if (file.is_pipe) read_kept(examples.back(), place);
    if (i + 1 < marks.size() && marks[i + 1] >> kPlaceBits == marks[i] >> kPlaceBits) continue;
    if (!file.is_pipe) read_again(std::span(examples).subspan(first_of_file), options);
    first_of_file = i + 1;
  }
  return examples;
}

}  // namespace bloomfront
