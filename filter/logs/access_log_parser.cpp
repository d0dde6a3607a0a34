#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "filter/logs/log_parser.h"

namespace bloomfront {
namespace {

struct AccessLine {
  std::string_view client;  // All before the time.
  std::string_view time;
  std::string_view request;  // Empty if the line ends inside it.
};

std::optional<AccessLine> split_access_line(std::string_view line) {
  const std::size_t time_end = line.find("] \"");
  const std::size_t time_begin = line.rfind('[', time_end);
  if (time_end == line.npos || time_begin == line.npos) return std::nullopt;
  AccessLine parts{line.substr(0, time_begin),
                   line.substr(time_begin + 1, time_end - time_begin - 1)};
  if (parts.time.empty() || !absl::ascii_isdigit(parts.time[0])) return std::nullopt;
  const std::string_view rest = line.substr(time_end + 3);
  for (std::size_t end = 0; (end = rest.find('"', end)) != rest.npos; ++end) {
    const std::size_t backslashes = end - (rest.substr(0, end).find_last_not_of('\\') + 1);
    if (backslashes % 2 == 1) continue;
    parts.request = rest.substr(0, end);
    return parts;
  }
  // The target of a line that was cut is whole if the protocol follows it.
  if (rest.find(" HTTP/") != rest.npos) parts.request = rest;
  return parts;
}

std::string_view request_target(std::string_view request) {
  const std::size_t space = request.find(' ');
  if (space == request.npos) return {};
  request.remove_prefix(space + 1);
  return request.substr(0, request.rfind(" HTTP/"));
}

// "example.org:443" in "example.org:443 192.0.2.7 - - ".
std::string_view virtual_host(std::string_view client) {
  if (std::count(client.begin(), client.end(), ' ') != 4) return {};
  const std::string_view first = client.substr(0, client.find(' '));
  const bool address_follows =
      absl::ascii_isalnum(client[first.size() + 1]) || client[first.size() + 1] == ':';
  return address_follows && !first.ends_with(',') && first != "-" && first != "_" ? first : "";
}

// Undoes \", \\ and \xhh. A byte that is no visible ASCII becomes the escape that a URL has for it.
std::string unescape_target(std::string_view target) {
  std::string plain;
  for (std::size_t at = 0; at < target.size(); ++at) {
    const std::string_view rest = target.substr(at);
    unsigned byte = 0;
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) {
      plain += target[++at];
    } else if (rest.starts_with("\\x") && rest.size() >= 4 &&
               std::from_chars(rest.data() + 2, rest.data() + 4, byte, 16).ptr == rest.data() + 4) {
      plain += absl::ascii_isgraph(byte) ? std::string(1, static_cast<char>(byte))
                                         : fmt::format("%{:02X}", byte);
      at += 3;
    } else {
      plain += rest[0];
    }
  }
  return plain;
}

class AccessLogParser final : public LogParser {
 public:
  explicit AccessLogParser(const LogSample& sample)
      : LogParser(LogFormat::kAccess, "Apache or nginx access log", sample.options),
        file_(sample.file) {}

 private:
  void parse_line(std::string_view line, std::uint64_t number, UrlBatch& batch) override {
    const std::optional<AccessLine> parts = split_access_line(line);
    std::string_view target = parts ? request_target(parts->request) : "";
    if (!target.starts_with('/') && !starts_like_url(target)) {
      return batch.bad.push_back({line, number, "the line has no request for a path or URL"});
    }
    if (target.find('\\') != target.npos) target = batch.keep(unescape_target(target));
    if (target.starts_with('/')) target = batch.keep(site_of(*parts, number), target);
    add(target, parts->time, number, batch);
  }

  std::string_view site_of(const AccessLine& parts, std::uint64_t number) {
    std::string_view host = virtual_host(parts.client);
    if (host.empty()) {
      if (!base().empty()) return base();
      throw std::invalid_argument(
          fmt::format("{}:{}: an access log holds paths without a host; name the site with --base, "
                      "such as --base https://example.org",
                      file_, number));
    }
    const bool secure =
        host.ends_with(":443") || (!host.ends_with(":80") && base().starts_with("https:"));
    return site_.assign(secure ? "https://" : "http://").append(host);
  }

  std::string file_;
  std::string site_;
};

}  // namespace

std::unique_ptr<LogParser> detect_access_log(const LogSample& sample) {
  const auto fits = [](std::string_view line) { return split_access_line(line).has_value(); };
  if (!sample_is(sample, LogFormat::kAccess, fits)) return nullptr;
  return std::make_unique<AccessLogParser>(sample);
}

}  // namespace bloomfront
