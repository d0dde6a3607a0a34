#include "filter/logs/decoder.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace bloomfront {
namespace {

using namespace std::string_view_literals;

// Stored bytes, a piece at a time.
class StoredBytes {
 public:
  explicit StoredBytes(RawInput& raw) : raw_(raw), buffer_(new char[kSize]) {}

  // Adds to `pending`. False at the end of the file.
  bool read_more() {
    std::copy(pending.begin(), pending.end(), buffer_.get());
    const std::size_t count = raw_.read({buffer_.get() + pending.size(), kSize - pending.size()});
    pending = {buffer_.get(), pending.size() + count};
    return count > 0;
  }
  [[nodiscard]] RawInput& raw() const { return raw_; }

  [[noreturn]] void refuse(std::string_view packing, std::string_view fault) const {
    throw std::runtime_error(fmt::format("{}: the {} data {}; copy or download the file again",
                                         raw_.name(), packing, fault));
  }

  std::string_view pending;

 private:
  static constexpr std::size_t kSize = 128 << 10;
  RawInput& raw_;
  std::unique_ptr<char[]> buffer_;
};

class BufferedDecoder : public Decoder {
 public:
  explicit BufferedDecoder(StoredBytes stored) : stored_(std::move(stored)) {}
  [[nodiscard]] std::size_t unused() const final { return stored_.pending.size(); }

 protected:
  StoredBytes stored_;
};

class PlainDecoder final : public BufferedDecoder {
 public:
  using BufferedDecoder::BufferedDecoder;

  std::size_t read(std::span<char> into) override {
    if (stored_.pending.empty()) return stored_.raw().read(into);
    const std::size_t count = stored_.pending.copy(into.data(), into.size());
    stored_.pending.remove_prefix(count);
    return count;
  }
};

class GzipDecoder final : public BufferedDecoder {
 public:
  explicit GzipDecoder(StoredBytes stored) : BufferedDecoder(std::move(stored)) {
    isal_inflate_init(&state_);
  }

  std::size_t read(std::span<char> into) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = into.size();
    while (true) {
      decode_pending();
      if (state_.avail_out < into.size()) return into.size() - state_.avail_out;
      if (stored_.pending.empty() && !stored_.read_more()) {
        if (part_ != Part::kBetween) stored_.refuse("gzip", "is cut short");
        return 0;
      }
    }
  }

 private:
  enum class Part : std::uint8_t { kBetween, kHeader, kBody };

  void decode_pending() {
    std::string_view& pending = stored_.pending;
    if (part_ == Part::kBetween) {
      // Like gzip itself, allow the zeros that pad a file to a block size.
      pending.remove_prefix(std::min(pending.find_first_not_of('\0'), pending.size()));
      if (pending.empty()) return;
      isal_inflate_reset(&state_);
      isal_gzip_header_init(&header_);
      part_ = Part::kHeader;
    }
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(pending.data()));
    state_.avail_in = pending.size();
    // The header is read apart, because isal_inflate fails on one that two reads have split.
    const int result =
        part_ == Part::kHeader ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    if (result < 0) stored_.refuse("gzip", "is damaged");
    pending.remove_prefix(pending.size() - state_.avail_in);
    if (part_ == Part::kHeader && result == ISAL_DECOMP_OK) {
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
      part_ = Part::kBody;
    } else if (state_.block_state == ISAL_BLOCK_FINISH) {
      part_ = Part::kBetween;
    }
  }

  inflate_state state_;
  isal_gzip_header header_{};
  Part part_ = Part::kBetween;
};

class ZstdDecoder final : public BufferedDecoder {
 public:
  explicit ZstdDecoder(StoredBytes stored) : BufferedDecoder(std::move(stored)) {
    if (!context_) throw std::bad_alloc();
    // Files made with --long need more than the default window.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t read(std::span<char> into) override {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    while (true) {
      if (inside_frame_ || !stored_.pending.empty()) {
        ZSTD_inBuffer input{stored_.pending.data(), stored_.pending.size(), 0};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
        if (ZSTD_isError(result) != 0) {
          stored_.refuse("zstd", fmt::format("is damaged ({})", ZSTD_getErrorName(result)));
        }
        stored_.pending.remove_prefix(input.pos);
        inside_frame_ = result != 0;
      }
      if (output.pos > 0) return output.pos;
      if (stored_.pending.empty() && !stored_.read_more()) {
        if (inside_frame_) stored_.refuse("zstd", "is cut short");
        return 0;
      }
    }
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool inside_frame_ = false;
};

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::string_view kParallelZstdMagic = "\x50\x2a\x4d\x18";  // pzstd's skippable frame.

void refuse_other_packings(const StoredBytes& stored) {
  const std::string& name = stored.raw().name();
  const std::string_view head = stored.pending;
  const auto refuse = [&](std::string_view what) {
    throw std::runtime_error(fmt::format("{} is {}", name, what));
  };
  if (head.starts_with("PK\x03\x04")) {
    refuse("a zip archive or a workbook; unzip it, or save the sheet as CSV");
  }
  if (head.starts_with("\xfd\x37zXZ\0"sv)) refuse("packed with xz; pipe it through xzcat");
  if (head.starts_with("BZh") && head.find("1AY&SY") == 4) {
    refuse("packed with bzip2; pipe it through bzcat");
  }
  // Browsers unpack downloads without renaming them, so text under such a name is fine.
  const bool is_text = head.size() >= kZstdMagic.size() && head.find('\0') == head.npos;
  if (!is_text && (name.ends_with(".gz") || name.ends_with(".zst"))) {
    stored.refuse(name.ends_with(".gz") ? "gzip" : "zstd", "is damaged or cut at its start");
  }
}

}  // namespace

std::unique_ptr<Decoder> Decoder::open(RawInput& raw) {
  StoredBytes stored(raw);
  const auto opens_with = [&](std::string_view magic) {
    while (stored.pending.size() < magic.size() && magic.starts_with(stored.pending)) {
      if (!stored.read_more()) return false;
    }
    return stored.pending.starts_with(magic);
  };
  if (stored.read_more()) {
    if (opens_with(kGzipMagic)) return std::make_unique<GzipDecoder>(std::move(stored));
    if (opens_with(kZstdMagic) || opens_with(kParallelZstdMagic)) {
      return std::make_unique<ZstdDecoder>(std::move(stored));
    }
  }
  refuse_other_packings(stored);
  return std::make_unique<PlainDecoder>(std::move(stored));
}

}  // namespace bloomfront
