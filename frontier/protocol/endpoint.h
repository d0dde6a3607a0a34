#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "frontier/protocol/descriptor.h"

namespace bloomfront {

// A larger message costs its sender the connection.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{64} << 20;

// Where a frontier listens: a TCP port, or a socket file.
struct Endpoint {
  std::string host;  // A name, an address without brackets, or "*". Empty for a socket file.
  std::uint16_t port = 0;
  std::filesystem::path path;  // Absolute, of any length.

  [[nodiscard]] bool is_tcp() const { return !host.empty(); }
  // True if only this machine can connect. Of names, only "localhost" counts.
  [[nodiscard]] bool is_loopback() const;
  // As parse_endpoint() reads it.
  [[nodiscard]] std::string text() const;
  bool operator==(const Endpoint&) const = default;
};

// Reads tcp://HOST:PORT, HOST:PORT or ipc://PATH. Throws std::invalid_argument.
[[nodiscard]] Endpoint parse_endpoint(std::string_view text);

// The socket of the frontier that runs on this crawl directory.
[[nodiscard]] Endpoint directory_endpoint(const std::filesystem::path& directory);

// A name for a socket file that fits the 107 bytes of a sockaddr_un, valid while this lives.
struct SocketName {
  std::string text;
  Descriptor directory;
};
// Empty, with errno set, if the path is too long and its directory cannot be opened.
[[nodiscard]] std::optional<SocketName> socket_name(const std::filesystem::path& path);

}  // namespace bloomfront
