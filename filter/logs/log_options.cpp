#include "filter/logs/log_options.h"

#include <absl/strings/ascii.h>

#include <array>
#include <stdexcept>

namespace bloomfront {
namespace {

// In the order of LogFormat.
constexpr std::array<std::string_view, 10> kFormatWords{
    "list", "csv", "tsv", "jsonl", "access", "heritrix", "cdx", "cdxj", "scrapy", "squid"};

constexpr std::array<std::pair<std::string_view, LogFormat>, 8> kOtherFormatWords{{
    {"plain", LogFormat::kList},
    {"text", LogFormat::kList},
    {"json", LogFormat::kJsonLines},
    {"ndjson", LogFormat::kJsonLines},
    {"apache", LogFormat::kAccess},
    {"nginx", LogFormat::kAccess},
    {"common", LogFormat::kAccess},
    {"combined", LogFormat::kAccess},
}};

}  // namespace

std::string_view name_of(LogFormat format) {
  return kFormatWords.at(static_cast<std::size_t>(format));
}

LogFormat parse_log_format(std::string_view word) {
  const std::string lower = absl::AsciiStrToLower(std::string(word));
  std::string choices;
  for (std::size_t i = 0; i < kFormatWords.size(); ++i) {
    if (lower == kFormatWords[i]) return static_cast<LogFormat>(i);
    choices.append(i > 0 ? ", " : "").append(kFormatWords[i]);
  }
  for (const auto& [other, format] : kOtherFormatWords) {
    if (lower == other) return format;
  }
  throw std::invalid_argument("--format \"" + std::string(word) + "\" is not one of " + choices);
}

}  // namespace bloomfront
