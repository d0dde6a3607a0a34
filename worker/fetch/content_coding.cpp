#include "worker/fetch/content_coding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <brotli/decode.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace bloomfront {
namespace {

enum class Coding : std::uint8_t { kGzip, kDeflate, kBrotli, kZstd };
enum class Progress : std::uint8_t { kMore, kEnd, kDamaged };

constexpr std::size_t kMostCodings = 4;
constexpr std::size_t kLargestStep = std::size_t{1} << 30;  // isa-l counts in 32 bits.
constexpr int kZstdWindowLog = 23;                          // The most that RFC 9659 allows.

std::vector<Coding> codings_of(std::string_view header) {
  std::vector<Coding> codings;
  if (header.empty()) return codings;
  for (const auto part : absl::StrSplit(absl::string_view(header.data(), header.size()), ',')) {
    const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(part));
    if (name == "gzip" || name == "x-gzip") codings.push_back(Coding::kGzip);
    if (name == "deflate") codings.push_back(Coding::kDeflate);
    if (name == "br") codings.push_back(Coding::kBrotli);
    if (name == "zstd") codings.push_back(Coding::kZstd);
  }
  return codings;
}

// What is left to read and to fill. A decoder's step moves both on.
struct Streams {
  std::span<const std::uint8_t> in;
  std::span<std::uint8_t> out;

  void advance(std::size_t read, std::size_t written) {
    in = in.subspan(read);
    out = out.subspan(written);
  }
};

template <typename Step>
Decoded run_decoder(std::string_view input, std::size_t limit, std::string& buffer, Step step) {
  Streams streams{{reinterpret_cast<const std::uint8_t*>(input.data()), input.size()}};
  std::size_t size = 0;
  Progress progress = Progress::kMore;
  while (progress == Progress::kMore && size <= limit) {
    if (size == buffer.size()) buffer.resize(std::min(limit, 2 * size + 65536) + 1);
    const std::size_t room = std::min({buffer.size() - size - 1, limit - size, kLargestStep}) + 1;
    const std::size_t unread = streams.in.size();
    streams.out = {reinterpret_cast<std::uint8_t*>(buffer.data()) + size, room};
    progress = step(streams);
    size += room - streams.out.size();
    const bool stuck = streams.out.size() == room && streams.in.size() == unread;
    if (progress == Progress::kMore && stuck) progress = Progress::kDamaged;
  }
  return {.text = {buffer.data(), std::min(size, limit)},
          .cut = size > limit,
          .damaged = size <= limit && progress == Progress::kDamaged};
}

bool starts_gzip_member(std::span<const std::uint8_t> in) {
  return in.size() >= 2 && in[0] == 0x1f && in[1] == 0x8b;
}

Decoded inflate_all(int wrapper, std::string_view input, std::size_t limit, std::string& buffer) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  return run_decoder(input, limit, buffer, [&](Streams& streams) {
    const std::size_t offered = std::min(streams.in.size(), kLargestStep);
    state->crc_flag = wrapper;
    state->next_in = const_cast<std::uint8_t*>(streams.in.data());
    state->avail_in = offered;
    state->next_out = streams.out.data();
    state->avail_out = streams.out.size();
    const int result = isal_inflate(state.get());
    // After an error, isa-l may leave avail_in wrapped around.
    streams.advance(result == ISAL_DECOMP_OK ? offered - state->avail_in : 0,
                    streams.out.size() - state->avail_out);
    if (result != ISAL_DECOMP_OK) return Progress::kDamaged;
    if (state->block_state != ISAL_BLOCK_FINISH) return Progress::kMore;
    if (wrapper != ISAL_GZIP || !starts_gzip_member(streams.in)) return Progress::kEnd;
    isal_inflate_reset(state.get());
    return Progress::kMore;
  });
}

// "deflate" means a zlib stream, yet some servers leave its header out.
bool has_zlib_header(std::string_view input) {
  const auto byte = [input](std::size_t i) { return static_cast<unsigned char>(input[i]); };
  return input.size() >= 2 && (byte(0) & 0x0f) == 8 && (byte(0) * 256 + byte(1)) % 31 == 0;
}

Decoded decode_brotli(std::string_view input, std::size_t limit, std::string& buffer) {
  const std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  return run_decoder(input, limit, buffer, [&](Streams& streams) {
    const std::uint8_t* in = streams.in.data();
    std::uint8_t* out = streams.out.data();
    std::size_t unread = streams.in.size();
    std::size_t room = streams.out.size();
    const auto result =
        BrotliDecoderDecompressStream(state.get(), &unread, &in, &room, &out, nullptr);
    streams = {{in, unread}, {out, room}};
    if (result == BROTLI_DECODER_RESULT_ERROR) return Progress::kDamaged;
    return result == BROTLI_DECODER_RESULT_SUCCESS ? Progress::kEnd : Progress::kMore;
  });
}

Decoded decode_zstd(std::string_view input, std::size_t limit, std::string& buffer) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(state.get(), ZSTD_d_windowLogMax, kZstdWindowLog);
  return run_decoder(input, limit, buffer, [&](Streams& streams) {
    ZSTD_inBuffer in{streams.in.data(), streams.in.size(), 0};
    ZSTD_outBuffer out{streams.out.data(), streams.out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(state.get(), &out, &in);
    streams.advance(in.pos, out.pos);
    if (ZSTD_isError(result) != 0) return Progress::kDamaged;
    return result == 0 && streams.in.empty() ? Progress::kEnd : Progress::kMore;
  });
}

Decoded decode_one(Coding coding, std::string_view input, std::size_t limit, std::string& buffer) {
  if (coding == Coding::kBrotli) return decode_brotli(input, limit, buffer);
  if (coding == Coding::kZstd) return decode_zstd(input, limit, buffer);
  if (coding == Coding::kGzip) return inflate_all(ISAL_GZIP, input, limit, buffer);
  return inflate_all(has_zlib_header(input) ? ISAL_ZLIB : ISAL_DEFLATE, input, limit, buffer);
}

}  // namespace

bool is_compressed(std::string_view content_encoding) {
  return !codings_of(content_encoding).empty();
}

Decoded decode_content(std::string_view content_encoding, std::string_view input, std::size_t limit,
                       std::string& buffer) {
  const std::vector<Coding> codings = codings_of(content_encoding);
  if (codings.empty() || input.empty()) return {input.substr(0, limit), input.size() > limit};
  if (codings.size() > kMostCodings) return {.damaged = true};
  Decoded decoded = decode_one(codings.back(), input, limit, buffer);
  for (auto inner = codings.rbegin() + 1; inner != codings.rend(); ++inner) {
    const Decoded outer = decoded;
    decoded = decode_one(*inner, std::string(outer.text), limit, buffer);
    decoded.cut = decoded.cut || outer.cut;
    decoded.damaged = !decoded.cut && (decoded.damaged || outer.damaged);
  }
  return decoded;
}

}  // namespace bloomfront
