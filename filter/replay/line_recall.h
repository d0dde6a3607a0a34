#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "filter/replay/log_source.h"
#include "filter/replay/spool.h"

namespace bloomfront {

// Finds lines of the logs again, to show the few that turn out to be false drops. A file is read a
// second time, as far as the last of them; the lines of a pipe are kept on disk.
class LineRecall {
 public:
  // A number for record `index` that rises with the order of the logs.
  [[nodiscard]] std::uint64_t mark(const LogBlock& log, std::size_t index) {
    const UrlRecord& record = log.batch.records[index];
    return std::uint64_t{log.file} << kPlaceBits | (log.from_pipe ? keep(record) : record.line);
  }
  // `marks` are in order. The text is empty where a file can no longer be read.
  [[nodiscard]] std::vector<LineExample> recall(std::span<const std::uint64_t> marks,
                                                const std::vector<ReplayReport::File>& files,
                                                const LogOptions& options) const;

 private:
  static constexpr unsigned kPlaceBits = 44;

  std::uint64_t keep(const UrlRecord& record);
  void read_kept(LineExample& example, std::uint64_t offset) const;

  Spool kept_;
};

}  // namespace bloomfront
