#include "config/setting_checks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "config/text.h"
#include "config/values.h"
#include "filter/logs/text.h"
#include "filter/url/url.h"

namespace bloomfront {
namespace {

constexpr std::string_view kMask = "********";

bool made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char c) {
    return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

// Removes "scheme://" from the front of `url`, and returns the scheme.
std::string take_scheme(std::string_view& url) {
  const std::size_t end = url.find("://");
  if (end == std::string_view::npos || !made_of(url.substr(0, end), "+-")) return "";
  std::string scheme = fold_name(url.substr(0, end));
  url.remove_prefix(end + 3);
  return scheme;
}

void check_server(std::string_view url, const std::vector<std::string_view>& schemes) {
  const std::string scheme = take_scheme(url);
  if (!scheme.empty() && std::find(schemes.begin(), schemes.end(), scheme) == schemes.end()) {
    throw std::invalid_argument("its scheme must be " + list_with_or(schemes));
  }
  std::string scratch;
  if (!parse_url(fmt::format("http://{}", url), scratch)) {
    throw std::invalid_argument(fmt::format("write {}://HOST:PORT", schemes.front()));
  }
}

// A copy of what `config` printed must not send stars as a password.
void refuse_mask(std::string_view text) {
  if (text.find(kMask) != std::string_view::npos) {
    throw std::invalid_argument(
        "`bloomfront config` hid this secret; put it back in place of the stars");
  }
}

}  // namespace

std::string checked_text(std::string_view text) {
  if (std::any_of(text.begin(), text.end(),
                  [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; })) {
    throw std::invalid_argument("it cannot hold a line break or other control character");
  }
  return std::string(text);
}

std::string checked_pattern(std::string_view pattern) {
  const RE2 compiled(checked_text(pattern), RE2::Quiet);
  if (compiled.ok()) return compiled.pattern();
  throw std::invalid_argument(
      fmt::format("it is no RE2 pattern ({}){}", compiled.error(),
                  pattern.starts_with('*') ? R"(; in place of *.pdf, write \.pdf$)" : ""));
}

std::string checked_parameter(std::string_view name) {
  if (name.find_first_of("=&?,; \t") != std::string_view::npos ||
      name.find('*') < name.size() - 1) {
    throw std::invalid_argument(
        "write one name, such as sid, or a prefix, such as utm_*, and repeat the key for more");
  }
  return checked_text(name);
}

std::string checked_header(std::string_view header) {
  refuse_mask(header);
  const std::size_t colon = header.find(':');
  const std::string_view name = trim_blanks(header.substr(0, colon));
  if (colon == std::string_view::npos || !made_of(name, "!#$%&'*+-.^_`|~") ||
      trim_blanks(header.substr(colon + 1)).empty()) {
    throw std::invalid_argument("write it as \"Name: value\"");
  }
  return checked_text(fmt::format("{}: {}", name, trim_blanks(header.substr(colon + 1))));
}

std::string checked_proxy(std::string_view url) {
  refuse_mask(url);
  check_server(url, {"http", "https", "socks4", "socks4a", "socks5", "socks5h"});
  return checked_text(url);
}

std::string checked_nats_url(std::string_view urls) {
  refuse_mask(urls);
  std::vector<std::string> servers = absl::StrSplit(checked_text(urls), ',');
  for (std::string& server : servers) {
    server = std::string(trim_blanks(server));
    check_server(server, {"nats", "tls"});
  }
  return absl::StrJoin(servers, ",");
}

std::string checked_crawl_name(std::string_view name) {
  if (!made_of(name, "-_") || name.size() > 64) {
    throw std::invalid_argument("use at most 64 letters, digits, - and _");
  }
  return std::string(name);
}

Address parse_address(std::string_view address) {
  take_scheme(address);
  if (address.ends_with('/')) address.remove_suffix(1);
  const std::size_t colon = address.rfind(':');
  const std::string host(colon == std::string_view::npos ? "" : address.substr(0, colon));
  std::string scratch;
  const std::string root = fmt::format("http://{}/", host.empty() ? "127.0.0.1" : host);
  const std::optional<UrlView> url = parse_url(root, scratch);
  std::uint32_t port = 0;
  if (!url || url->text != fmt::format("http://{}/", url->host()) ||
      !absl::SimpleAtoi(std::string(address.substr(colon + 1)), &port) || port > 65535) {
    throw std::invalid_argument("write HOST:PORT, such as 127.0.0.1:9090");
  }
  const std::string_view name = url->host();
  return {std::string(name[0] == '[' ? name.substr(1, name.size() - 2) : name),
          static_cast<std::uint16_t>(port)};
}

std::string checked_address(std::string_view address) {
  const Address parsed = parse_address(address);
  return parsed.host.find(':') == std::string::npos
             ? fmt::format("{}:{}", parsed.host, parsed.port)
             : fmt::format("[{}]:{}", parsed.host, parsed.port);
}

std::string checked_host_name(std::string_view name) {
  take_scheme(name);
  std::string result;
  // Each scheme drops its own default port, so the longer form has whichever was written.
  for (const std::string_view scheme : {"http", "https"}) {
    std::string scratch;
    const std::string text = fmt::format("{}://{}", scheme, name);
    const std::optional<UrlView> url = parse_url(text, scratch);
    if (!url) throw std::invalid_argument("name one host, as in [host example.org]");
    const std::string_view host = url->host_and_port();
    if (const std::size_t start = host.find_first_not_of("*.");
        start != 0 || url->target() != "/" || !url->userinfo().empty()) {
      throw std::invalid_argument(fmt::format(
          "this section is for one whole host, with no path, user or wildcard; write [host {}]",
          start == std::string_view::npos ? "example.org" : host.substr(start)));
    }
    if (host.size() > result.size()) result = host;
  }
  return result;
}

std::string mask_header(std::string_view header) {
  const std::size_t end = header.find_first_of(": \t=");
  if (end == std::string_view::npos) return std::string(kMask);
  return fmt::format("{}: {}", header.substr(0, end), kMask);
}

std::string mask_credentials(std::string_view url) {
  // Up to the last "@", which is safe for a password with any characters and for a list of servers.
  const std::size_t at = url.rfind('@');
  if (at == std::string_view::npos) return std::string(url);
  const std::string_view rest = url.substr(at);
  const std::string scheme = take_scheme(url);
  return fmt::format("{}{}{}{}", scheme, scheme.empty() ? "" : "://", kMask, rest);
}

}  // namespace bloomfront
