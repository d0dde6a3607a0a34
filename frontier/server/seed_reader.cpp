#include "frontier/server/seed_reader.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "filter/url/url.h"
#include "frontier/core/crawl_record.h"

namespace bloomfront {
namespace {

// One piece is one write of the frontier, during which it does nothing else.
constexpr std::size_t kSeedBytesPerPiece = 256 << 10;
constexpr std::uint64_t kComplaintsShown = 5;

std::string why_no_url(std::string_view text, UrlError error) {
  std::string scratch;
  const std::string guess = "https://" + std::string(text);
  const bool looks_like_host = text.find("://") == std::string_view::npos &&
                               text.find_first_of(".:") != std::string_view::npos &&
                               text.find('@') == std::string_view::npos &&
                               parse_url(guess, scratch);
  if (!looks_like_host) return std::string(describe(error));
  // A server on a port of its own seldom has a certificate.
  const bool has_port = text.substr(0, text.find('/')).find(':') != std::string_view::npos;
  return fmt::format("it has no scheme; write {}://{}", has_port ? "http" : "https",
                     printable(text, 120));
}

}  // namespace

SeedReader::SeedReader(const std::vector<std::string>& urls, const std::vector<std::string>& files,
                       LogOptions options)
    : files_(files.begin(), files.end()), options_(std::move(options)) {
  for (const std::string& text : urls) {
    UrlError error{};
    const std::optional<UrlView> url = parse_url(text, scratch_, &error);
    if (std::error_code ignored; !url && std::filesystem::is_regular_file(text, ignored)) {
      throw std::invalid_argument(
          fmt::format("{0} is a file; give it as --seeds {0}", printable(text, 120)));
    }
    if (!url) {
      throw std::invalid_argument(fmt::format("\"{}\" is no URL to fetch: {}", printable(text, 120),
                                              why_no_url(text, error)));
    }
    lines_.append(url->text).push_back('\n');
  }
}

std::string_view SeedReader::front() {
  while (lines_.empty() && !files_.empty()) read_batch();
  return lines_;
}

void SeedReader::read_batch() {
  if (!reader_) reader_ = std::make_unique<UrlReader>(files_.front(), options_);
  if (next_record_ == batch_.records.size()) {
    next_record_ = 0;
    if (!reader_->next(batch_)) return close_file();
    for (const BadLine& bad : batch_.bad) pass_over(bad.line, bad.text, bad.reason);
  }
  for (; next_record_ < batch_.records.size() && lines_.size() < kSeedBytesPerPiece;
       ++next_record_) {
    const UrlRecord& record = batch_.records[next_record_];
    UrlError error{};
    if (const std::optional<UrlView> url = parse_url(record.url, scratch_, &error)) {
      lines_.append(url->text).push_back('\n');
      ++valid_in_file_;
    } else {
      pass_over(record.line, record.url, why_no_url(record.url, error));
    }
  }
  if (valid_in_file_ == 0) return;
  for (const std::string& complaint : std::exchange(complaints_, {})) {
    fmt::print(stderr, "{}. It is passed over.\n", complaint);
  }
}

void SeedReader::close_file() {
  if (valid_in_file_ == 0 && !complaints_.empty()) {
    throw std::invalid_argument(complaints_.front() + "; nor is any other line of the file");
  }
  if (const std::string doubt = reader_->doubt(); !doubt.empty()) fmt::print(stderr, "{}\n", doubt);
  reader_.reset();
  batch_.records.clear();
  files_.pop_front();
  valid_in_file_ = 0;
}

void SeedReader::pass_over(std::uint64_t line, std::string_view text, std::string_view why) {
  if (++invalid_ > kComplaintsShown && (valid_in_file_ > 0 || !complaints_.empty())) return;
  complaints_.push_back(fmt::format("{}:{}: \"{}\" is no URL to fetch: {}", files_.front(), line,
                                    printable(text, 120), why));
}

}  // namespace bloomfront
