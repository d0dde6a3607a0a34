#include "filter/bloom/checked_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bloomfront {
namespace {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

using Magic = std::array<char, 8>;
// Small enough to be hashed while it is still in the cache.
constexpr std::uint64_t kCheckedPiece = 256 << 10;

bool is_magic(const Magic& magic, const FileFormat& format) {
  return std::string_view(magic.data(), magic.size()) == format.magic;
}

}  // namespace

class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }
  void add(const void* data, std::size_t size) { XXH3_64bits_update(&state_, data, size); }
  [[nodiscard]] std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

CheckedWriter::CheckedWriter(std::filesystem::path path, const FileFormat& format)
    : path_(std::move(path)),
      draft_(path_.string() + ".tmp"),
      file_(draft_, O_WRONLY | O_CREAT | O_TRUNC),
      checksum_(std::make_unique<Checksum>()) {
  try {
    write(format.magic.data(), sizeof(Magic));
    put(format.version);
  } catch (...) {
    unlink(draft_.c_str());
    throw;
  }
}

CheckedWriter::~CheckedWriter() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void CheckedWriter::write(const void* data, std::size_t size) {
  file_.write_at(offset_, data, size);
  checksum_->add(data, size);
  offset_ += size;
}

void CheckedWriter::sync() {
  if (!checksum_) return;
  const std::uint64_t sum = checksum_->value();
  file_.write_at(offset_, &sum, sizeof sum);
  file_.sync();
  checksum_.reset();
}

void CheckedWriter::publish() {
  sync();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) file_.fail("rename");
  draft_.clear();
  File(path_.has_parent_path() ? path_.parent_path() : ".", O_RDONLY | O_DIRECTORY).sync();
}

CheckedReader::CheckedReader(const std::filesystem::path& path, const FileFormat& format)
    : description_(path.string() + " is not a usable " + std::string(format.name)),
      file_(path, O_RDONLY),
      checksum_(std::make_unique<Checksum>()) {
  const std::uint64_t size = file_.size();
  if (size == 0) refuse("it is empty");
  end_ = size - std::min(size, sizeof(std::uint64_t));
  if (!is_magic(get<Magic>(), format)) refuse("it is another kind of file");
  if (const auto version = get<std::uint64_t>(); version != format.version) {
    refuse("it has format version " + std::to_string(version) + ", and this program reads " +
           std::to_string(format.version));
  }
}

CheckedReader::~CheckedReader() = default;

void CheckedReader::read(void* data, std::size_t size) {
  if (size > remaining()) refuse("it is cut short");
  for (std::size_t done = 0; done < size; done += kCheckedPiece) {
    const std::size_t piece = std::min(kCheckedPiece, size - done);
    file_.read_at(offset_, static_cast<char*>(data) + done, piece);
    checksum_->add(static_cast<char*>(data) + done, piece);
    offset_ += piece;
  }
}

void CheckedReader::skip(std::uint64_t size) {
  std::vector<char> piece(std::min(kCheckedPiece, size));
  for (std::uint64_t done = 0; done < size; done += piece.size()) {
    read(piece.data(), std::min<std::uint64_t>(piece.size(), size - done));
  }
}

std::shared_ptr<const std::byte> CheckedReader::map(std::uint64_t size) {
  if (size > remaining()) refuse("it is cut short");
  const std::uint64_t length = offset_ + size;
  void* start = mmap(nullptr, length, PROT_READ, MAP_SHARED, file_.descriptor(), 0);
  if (start == MAP_FAILED) file_.fail("map");
  // Both are only advice. Huge pages spare random reads their page-table walks.
  madvise(start, length, MADV_HUGEPAGE);
  madvise(start, length, MADV_POPULATE_READ);
  std::shared_ptr<const std::byte> bytes(static_cast<const std::byte*>(start) + offset_,
                                         [=](const std::byte*) { munmap(start, length); });
  checksum_->add(bytes.get(), size);
  offset_ += size;
  return bytes;
}

void CheckedReader::verify() {
  skip(remaining());
  std::uint64_t stored = 0;
  file_.read_at(end_, &stored, sizeof stored);
  if (stored != checksum_->value()) refuse("it is damaged or cut short (wrong checksum)");
}

void CheckedReader::refuse(std::string_view cause) const {
  throw DamagedFileError(description_ + ": " + std::string(cause));
}

void write_checked_file(const std::filesystem::path& path, const FileFormat& format,
                        std::string_view contents) {
  CheckedWriter file(path, format);
  file.write(contents.data(), contents.size());
  file.publish();
}

std::string read_checked_file(const std::filesystem::path& path, const FileFormat& format) {
  CheckedReader file(path, format);
  std::string contents(file.remaining(), '\0');
  file.read(contents.data(), contents.size());
  file.verify();
  return contents;
}

bool has_magic(const std::filesystem::path& path, const FileFormat& format) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const File file(path, O_RDONLY);
  Magic magic{};
  if (file.size() >= magic.size()) file.read_at(0, magic.data(), magic.size());
  return is_magic(magic, format);
}

}  // namespace bloomfront
