#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "frontier/protocol/descriptor.h"
#include "worker/fetch/page.h"
#include "worker/warc/batch_thread.h"
#include "worker/warc/warc_encoder.h"
#include "worker/warc/warc_file.h"

namespace bloomfront {

// Writes pages to WARC files. One thread compresses while another waits for the disk, and the pages
// that are written during one sync share the next. Call it from one thread.
class Archive {
 public:
  using Pages = std::vector<std::unique_ptr<Page>>;

  explicit Archive(std::filesystem::path directory);

  void configure(const wire::FetchSettings& settings);
  void write(Pages pages) { writer_.add(std::move(pages)); }

  // Readable when take_written() has pages.
  [[nodiscard]] int descriptor() const { return wake_.get(); }
  // Pages that are safe on disk. After a failed write, those that are not come back too, with the
  // outcome RETURNED.
  [[nodiscard]] Pages take_written();
  // Why writing has stopped for good; empty while all is well.
  [[nodiscard]] std::string failure();

 private:
  struct Unsynced {
    std::unique_ptr<Page> page;
    std::shared_ptr<WarcFile> file;
    std::uint64_t end = 0;  // Of the page's records in that file.
  };

  void write_pages(Pages& pages);
  void write_page(Unsynced& unsynced, const wire::FetchSettings& settings);
  void sync_pages(std::vector<Unsynced>& batch);
  // Runs `step` unless anything has failed before, and notes its own failure. True if all is well.
  bool attempt(const std::function<void()>& step);

  std::filesystem::path directory_;
  Descriptor wake_;

  std::mutex mutex_;
  wire::FetchSettings settings_;
  Pages written_;
  std::string failure_;

  // These belong to the writer's thread.
  std::shared_ptr<WarcFile> file_;
  std::optional<WarcEncoder> records_;

  // Last, so that the threads end first.
  BatchThread<Unsynced> syncer_{[this](std::vector<Unsynced>& batch) { sync_pages(batch); }};
  BatchThread<std::unique_ptr<Page>> writer_{[this](Pages& pages) { write_pages(pages); }};
};

}  // namespace bloomfront
