#include "frontier/protocol/endpoint.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/un.h>

#include <cerrno>
#include <stdexcept>

namespace bloomfront {
namespace {

constexpr std::size_t kLongestSocketName = sizeof(sockaddr_un::sun_path) - 1;

bool consume_scheme(absl::string_view& text, absl::string_view scheme) {
  if (!absl::StartsWithIgnoreCase(text, scheme)) return false;
  text.remove_prefix(scheme.size());
  return true;
}

}  // namespace

bool Endpoint::is_loopback() const {
  if (!is_tcp() || host == "localhost") return true;
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  in6_addr v6{};
  return inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

std::string Endpoint::text() const {
  if (!is_tcp()) return "ipc://" + path.string();
  if (host.find(':') != std::string::npos) return fmt::format("tcp://[{}]:{}", host, port);
  return fmt::format("tcp://{}:{}", host, port);
}

Endpoint parse_endpoint(std::string_view text) {
  const auto refusal = [text](std::string_view cause) {
    return std::invalid_argument(fmt::format(
        "endpoint \"{}\" {}; write HOST:PORT, tcp://HOST:PORT or ipc://PATH", text, cause));
  };
  absl::string_view rest = absl::StripAsciiWhitespace({text.data(), text.size()});
  if (consume_scheme(rest, "ipc://")) {
    if (rest.empty()) throw refusal("has no path");
    return {.path = std::filesystem::absolute(std::string(rest))};
  }
  consume_scheme(rest, "tcp://");
  if (absl::StrContains(rest, "://")) throw refusal("has an unknown scheme");
  if (absl::EndsWith(rest, "/")) rest.remove_suffix(1);

  const std::size_t colon = rest.rfind(':');
  if (colon == absl::string_view::npos || absl::EndsWith(rest, "]")) throw refusal("has no port");
  std::uint32_t port = 0;
  if (!absl::SimpleAtoi(rest.substr(colon + 1), &port) || port > 65535) {
    throw refusal("has no port number up to 65535");
  }
  absl::string_view host = rest.substr(0, colon);
  if (absl::StartsWith(host, "[") && absl::EndsWith(host, "]")) {
    host = host.substr(1, host.size() - 2);
  } else if (absl::StrContains(host, ':')) {
    throw refusal("needs brackets around its IPv6 address");
  }
  if (host.empty()) throw refusal("has no host");
  if (host.find_first_of(" /;@[]") != absl::string_view::npos) throw refusal("has a bad host");
  return {.host = absl::AsciiStrToLower(host), .port = static_cast<std::uint16_t>(port)};
}

Endpoint directory_endpoint(const std::filesystem::path& directory) {
  return {.path = std::filesystem::absolute(directory / "frontier.sock")};
}

std::optional<SocketName> socket_name(const std::filesystem::path& path) {
  if (path.native().size() <= kLongestSocketName) return SocketName{.text = path.string()};
  Descriptor directory(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!directory) return std::nullopt;
  std::string text = fmt::format("/proc/self/fd/{}/{}", directory.get(), path.filename().string());
  if (text.size() > kLongestSocketName) {
    errno = ENAMETOOLONG;
    return std::nullopt;
  }
  return SocketName{std::move(text), std::move(directory)};
}

}  // namespace bloomfront
