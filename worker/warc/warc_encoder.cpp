#include "worker/warc/warc_encoder.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <openssl/evp.h>

#include <array>
#include <ctime>
#include <random>
#include <stdexcept>

#include "config/configuration.h"
#include "filter/url/url.h"

namespace bloomfront {
namespace {

std::string base32_of(const std::array<unsigned char, 20>& digest) {
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const unsigned char byte : digest) {
    bits = bits << 8 | byte;
    for (count += 8; count >= 5; count -= 5) {
      text += "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[bits >> (count - 5) & 31];
    }
  }
  return text;
}

std::string without_credentials(std::string_view text) {
  std::string scratch;
  const std::optional<UrlView> url = parse_url(text, scratch);
  if (!url) return {};
  return fmt::format("{}://{}", url->scheme(), url->text.substr(url->host_begin));
}

std::mt19937_64 unpredictable_generator() {
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device(), device(), device()};
  return std::mt19937_64(seed);
}

}  // namespace

struct WarcEncoder::Engines {
  // SHA-1 in base 32 is what CDX indexes and replay tools compare.
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha1{EVP_MD_fetch(nullptr, "SHA1", nullptr),
                                                       EVP_MD_free};
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> digest{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::mt19937_64 random = unpredictable_generator();
  isal_zstream stream;
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
  std::array<std::uint8_t, std::size_t{256} << 10> output;
};

WarcEncoder::WarcEncoder(std::function<void(std::string_view)> sink)
    : engines_(std::make_unique_for_overwrite<Engines>()), sink_(std::move(sink)) {
  if (!engines_->sha1) throw std::runtime_error("cannot write WARC digests: OpenSSL has no SHA-1");
}

WarcEncoder::~WarcEncoder() = default;

void WarcEncoder::write_info(std::string_view file_name, std::string_view user_agent) {
  write_record(
      "warcinfo", new_id(), std::chrono::system_clock::now(),
      fmt::format("WARC-Filename: {}\r\nContent-Type: application/warc-fields\r\n", file_name), {},
      fmt::format("software: bloomfront/{}\r\nformat: WARC File Format 1.1\r\n"
                  "http-header-user-agent: {}\r\n",
                  version(), user_agent));
}

void WarcEncoder::write_page(const Page& page, std::string_view user_agent) {
  std::string shared =
      fmt::format("WARC-Target-URI: {}\r\n", without_credentials(page.lease.url()));
  if (!page.address.empty()) shared += fmt::format("WARC-IP-Address: {}\r\n", page.address);
  const std::string response_id = new_id();
  write_record("response", response_id, page.started,
               fmt::format("{}{}WARC-Payload-Digest: {}\r\n"
                           "Content-Type: application/http; msgtype=response\r\n",
                           shared, page.body_cut ? "WARC-Truncated: length\r\n" : "",
                           digest_of({page.body})),
               archived_response_head(page.head_block), page.body);
  write_record("request", new_id(), page.started,
               fmt::format("{}WARC-Concurrent-To: {}\r\n"
                           "Content-Type: application/http; msgtype=request\r\n",
                           shared, response_id),
               archived_request(page.lease, user_agent), {});
}

void WarcEncoder::write_record(std::string_view type, std::string_view id,
                               std::chrono::system_clock::time_point date, std::string_view fields,
                               std::string_view head, std::string_view body) {
  const auto milliseconds = date.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
  // One piece, because isa-l stages each short piece by itself.
  const std::string start = fmt::format(
      "WARC/1.1\r\nWARC-Type: {}\r\nWARC-Record-ID: {}\r\nWARC-Date: {}.{:03}Z\r\n{}"
      "WARC-Block-Digest: {}\r\nContent-Length: {}\r\n\r\n{}",
      type, id, format_utc(date, "%FT%T"), milliseconds, fields, digest_of({head, body}),
      head.size() + body.size(), head);
  compress({start, body, "\r\n\r\n"});
}

void WarcEncoder::compress(Pieces pieces) {
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 30;  // isa-l counts in 32 bits.
  constexpr std::size_t kShortRecord = 1024;
  isal_zstream& stream = engines_->stream;
  auto& output = engines_->output;
  isal_deflate_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  // Making Huffman codes for a short record takes five times as long as the rest of it.
  std::size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  stream.level = size < kShortRecord ? 0 : 1;
  if (stream.level == 0) isal_deflate_set_hufftables(&stream, nullptr, IGZIP_HUFFTABLE_STATIC);
  stream.level_buf = engines_->tables.data();
  stream.level_buf_size = engines_->tables.size();
  for (const std::string_view& piece : pieces) {
    stream.end_of_stream = &piece + 1 == pieces.end() ? 1 : 0;
    std::string_view rest = piece;
    while (stream.end_of_stream != 0 ? stream.internal_state.state != ZSTATE_END : !rest.empty()) {
      if (used_ == output.size()) flush();
      const std::size_t offered = std::min(rest.size(), kMostAtOnce);
      stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(rest.data()));
      stream.avail_in = offered;
      stream.next_out = output.data() + used_;
      stream.avail_out = output.size() - used_;
      if (isal_deflate(&stream) != COMP_OK) throw std::logic_error("isa-l refused its settings");
      rest.remove_prefix(offered - stream.avail_in);
      used_ = output.size() - stream.avail_out;
    }
  }
}

void WarcEncoder::flush() {
  if (used_ == 0) return;
  sink_({reinterpret_cast<const char*>(engines_->output.data()), std::exchange(used_, 0)});
}

std::string WarcEncoder::new_id() {
  const std::uint64_t high = engines_->random();
  const std::uint64_t low = engines_->random();
  return fmt::format("<urn:uuid:{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}>", high >> 32,
                     high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50, low & 0xffff'ffff'ffff);
}

std::string WarcEncoder::digest_of(Pieces pieces) {
  EVP_MD_CTX* const context = engines_->digest.get();
  std::array<unsigned char, 20> digest{};
  EVP_DigestInit_ex(context, engines_->sha1.get(), nullptr);
  for (const std::string_view piece : pieces) EVP_DigestUpdate(context, piece.data(), piece.size());
  EVP_DigestFinal_ex(context, digest.data(), nullptr);
  return "sha1:" + base32_of(digest);
}

std::string format_utc(std::chrono::system_clock::time_point time, const char* layout) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), layout, &parts)};
}

}  // namespace bloomfront
