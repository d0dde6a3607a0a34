#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "frontier/protocol/descriptor.h"
#include "worker/fetch/page.h"
#include "worker/warc/warc_encoder.h"
#include "worker/warc/warc_file.h"

namespace bloomfront {

// Writes pages to WARC files on a thread of its own. Those that arrive during one sync share the
// next. Call it from one thread.
class Archive {
 public:
  using Pages = std::vector<std::unique_ptr<Page>>;

  explicit Archive(std::filesystem::path directory);
  // Drops the pages that it has not begun.
  ~Archive();

  void configure(const wire::FetchSettings& settings);
  // Takes the pages, and leaves `pages` empty.
  void write(Pages& pages);

  // Readable when take_written() has pages.
  [[nodiscard]] int descriptor() const { return wake_.get(); }
  // Pages that are safe on disk. After a failed write, those that are not come back too, with the
  // outcome RETURNED.
  [[nodiscard]] Pages take_written();
  // Why writing has stopped for good; empty while all is well.
  [[nodiscard]] std::string failure();

 private:
  void run(const std::stop_token& stop);
  void write_batch(const Pages& pages, const wire::FetchSettings& settings);
  void sync();

  std::filesystem::path directory_;
  Descriptor wake_;

  std::mutex mutex_;
  std::condition_variable_any has_pages_;
  wire::FetchSettings settings_;
  Pages waiting_;
  Pages written_;
  std::string failure_;

  // These belong to the thread.
  std::optional<WarcFile> file_;
  std::optional<WarcEncoder> records_;
  std::jthread thread_;
};

}  // namespace bloomfront
