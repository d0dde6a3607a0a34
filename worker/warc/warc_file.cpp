#include "worker/warc/warc_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <system_error>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "worker/warc/warc_encoder.h"

namespace bloomfront {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkerSuffix = ".open";

// It is written after each sync and never synced itself, so it can only say too little.
struct Marker {
  std::array<char, 8> magic{'b', 'f', '-', 'w', 'a', 'r', 'c', '\n'};
  std::uint64_t version = 1;
  std::uint64_t synced = 0;
  std::uint64_t checksum = fingerprint_of(std::to_string(synced), version).low;
  bool operator==(const Marker&) const = default;
};

fs::path marker_of(const fs::path& warc) {
  return warc.parent_path() / fmt::format(".{}{}", warc.filename().string(), kMarkerSuffix);
}

// False if another worker holds the marker, or has just dealt with it.
bool claim_marker(const File& marker) {
  if (::flock(marker.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) marker.fail("lock");
    return false;
  }
  struct stat status {};
  return ::fstat(marker.descriptor(), &status) == 0 && status.st_nlink > 0;
}

std::uint64_t synced_bytes(const File& marker) {
  Marker stored;
  if (marker.size() != sizeof stored) return 0;
  marker.read_at(0, &stored, sizeof stored);
  return stored == Marker{.synced = stored.synced} ? stored.synced : 0;
}

// Where the last whole gzip member ends, given that one starts at `whole`.
std::uint64_t end_of_whole_members(const File& file, std::uint64_t whole) {
  constexpr std::size_t kPiece = std::size_t{256} << 10;
  constexpr std::size_t kGzipHeader = 10;
  std::vector<std::uint8_t> input(kPiece);
  std::vector<std::uint8_t> output(kPiece);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  const std::uint64_t size = file.size();
  for (std::uint64_t read = whole;;) {
    // isa-l stumbles over a header that comes in two pieces.
    if (state->avail_in < kGzipHeader && read < size) {
      read -= state->avail_in;
      state->next_in = input.data();
      state->avail_in = std::min<std::uint64_t>(kPiece, size - read);
      file.read_at(read, input.data(), state->avail_in);
      read += state->avail_in;
    }
    state->crc_flag = ISAL_GZIP;
    state->next_out = output.data();
    state->avail_out = output.size();
    const std::uint32_t offered = state->avail_in;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return whole;
    if (state->block_state == ISAL_BLOCK_FINISH) {
      whole = read - state->avail_in;
      isal_inflate_reset(state.get());
    } else if (state->avail_in == offered && state->avail_out == output.size()) {
      return whole;
    }
  }
}

// Ends the file at `size`, and only then removes its marker.
void finish_file(const fs::path& path, const File& file, std::uint64_t size) {
  if (size == 0) {
    fs::remove(path);
  } else if (file.shorten_to(size)) {
    file.sync();
  }
  fs::remove(marker_of(path));
}

void mend_file(const fs::path& path) {
  try {
    const File marker(marker_of(path), O_RDWR);
    if (!claim_marker(marker)) return;
    if (!fs::exists(path)) {
      fs::remove(marker_of(path));
      return;
    }
    const File file(path, O_RDWR);
    const std::uint64_t synced = synced_bytes(marker);
    finish_file(path, file, end_of_whole_members(file, synced <= file.size() ? synced : 0));
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;  // Its writer has finished.
  }
}

}  // namespace

WarcFile::WarcFile(const fs::path& directory) {
  if (fs::create_directories(directory)) File(directory / "..", O_RDONLY).sync();
  std::random_device random;
  do {
    const auto now = std::chrono::system_clock::now();
    path_ = directory /
            fmt::format("bloomfront-{}{:03}-{:08x}.warc.gz", format_utc(now, "%Y%m%d%H%M%S"),
                        now.time_since_epoch() / std::chrono::milliseconds(1) % 1000, random());
    marker_.emplace(marker_of(path_), O_RDWR | O_CREAT | O_EXCL);
  } while (!claim_marker(*marker_));
  file_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL);
  File(directory, O_RDONLY).sync();
}

WarcFile::~WarcFile() {
  try {
    finish_file(path_, *file_, synced_);
  } catch (const std::system_error&) {
    // The marker stays, so the next worker here mends the file.
  }
}

void WarcFile::append(std::string_view bytes) {
  file_->write_at(size_, bytes.data(), bytes.size());
  size_ += bytes.size();
}

void WarcFile::sync(std::uint64_t end) {
  if (::fdatasync(file_->descriptor()) != 0) file_->fail("write");
  synced_ = end;
  const Marker marker{.synced = synced_};
  marker_->write_at(0, &marker, sizeof marker);
}

void mend_warc_files(const fs::path& directory) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, absent)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".bloomfront-") && name.ends_with(kMarkerSuffix)) {
      mend_file(directory / name.substr(1, name.size() - 1 - kMarkerSuffix.size()));
    }
  }
}

}  // namespace bloomfront
