#include "frontier/store/directory.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "filter/bloom/fingerprint.h"
#include "frontier/core/codec.h"

namespace bloomfront {
namespace {

constexpr std::string_view kFormatMagic = "bloomfront crawl";

// A lock of the open file, not of the process, so that testing it cannot release it.
struct flock whole_file_lock() {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

std::string format_record(std::uint32_t version, const Directory::Synced& synced) {
  std::string record(kFormatMagic);
  Encoder(record).raw(version).raw(synced);
  Encoder(record).raw(fingerprint_of(record, 0).low);
  return record;
}

}  // namespace

Directory::Directory(std::filesystem::path path, Access access) : path_(std::move(path)) {
  if (access == Access::kOwn) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error) throw std::system_error(error, "cannot make the directory " + path_.string());
    struct flock lock = whole_file_lock();
    if (::fcntl(lock_.emplace(path_ / "lock", O_RDWR | O_CREAT).descriptor(), F_OFD_SETLK, &lock) !=
        0) {
      throw std::runtime_error(fmt::format(
          "{0} is in use by another frontier; end that one with `bloomfront stop --dir {0}`, or "
          "choose another --dir",
          path_.string()));
    }
  } else if (!holds_crawl(path_)) {
    throw std::runtime_error(path_.string() +
                             " holds no crawl; name a crawl's directory with --dir");
  }
  read_format();
}

bool Directory::holds_crawl(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path / "state" / "CURRENT", ignored) ||
         std::filesystem::exists(path / "format", ignored);
}

bool Directory::in_use(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path / "lock")) return false;
  const File file(path / "lock", O_RDONLY);
  struct flock lock = whole_file_lock();
  return ::fcntl(file.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void Directory::read_format() {
  std::ifstream in(path_ / "format", std::ios::binary);
  const std::string record(std::istreambuf_iterator<char>(in), {});
  // The file is made after the database, so a crash can leave it missing or empty.
  if (record.empty()) return;
  if (!record.starts_with(kFormatMagic) || record.size() < format_record(0, {}).size()) {
    refuse_as_damaged("its file `format` is not a crawl's");
  }
  Decoder fields(std::string_view(record).substr(kFormatMagic.size()));
  const auto version = fields.raw<std::uint32_t>();
  synced_ = fields.raw<Synced>();
  // Later versions keep this much of the file as it is.
  if (!record.starts_with(format_record(version, synced_))) {
    refuse_as_damaged("its file `format` fails its checksum");
  }
  if (version > kCrawlFormatVersion) {
    throw std::runtime_error(fmt::format(
        "{} has format version {}, and this bloomfront reads up to {}; open it with a newer one",
        path_.string(), version, kCrawlFormatVersion));
  }
}

void Directory::set_synced(const Synced& synced) {
  const bool first = !format_;
  if (first) format_.emplace(path_ / "format", O_WRONLY | O_CREAT);
  // One sector, so it is never torn. A lost update only leaves an older batch, which is still true.
  const std::string record = format_record(kCrawlFormatVersion, synced);
  format_->write_at(0, record.data(), record.size());
  if (first) sync_format();
}

void Directory::refuse_as_damaged(std::string_view cause) const {
  throw std::runtime_error(fmt::format(
      "the crawl in {} is damaged: {}; restore it from a backup, or start again with another --dir",
      path_.string(), cause));
}

}  // namespace bloomfront
