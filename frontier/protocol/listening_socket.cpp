#include "frontier/protocol/listening_socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace bloomfront {
namespace {

constexpr int kStreamSocket = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;

[[noreturn]] void cannot_listen(const Endpoint& endpoint, std::string_view cause) {
  throw std::runtime_error(fmt::format("cannot listen on {}: {}", endpoint.text(), cause));
}

void bind_and_listen(const Endpoint& endpoint, int fd, const sockaddr* address, socklen_t size) {
  if (fd >= 0 && ::bind(fd, address, size) == 0 && ::listen(fd, SOMAXCONN) == 0) return;
  if (errno == EADDRINUSE) {
    cannot_listen(endpoint, "it is already in use; stop what uses it, or choose another");
  }
  if (errno == EADDRNOTAVAIL) cannot_listen(endpoint, "that is no address of this machine");
  cannot_listen(endpoint, std::strerror(errno));
}

Descriptor open_socket_file(const Endpoint& endpoint) {
  const std::optional<SocketName> name = socket_name(endpoint.path);
  if (!name) cannot_listen(endpoint, std::strerror(errno));
  sockaddr_un local{.sun_family = AF_UNIX};
  name->text.copy(local.sun_path, sizeof local.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&local);

  std::error_code ignored;
  if (std::filesystem::is_socket(name->text, ignored)) {
    const Descriptor probe(::socket(AF_UNIX, kStreamSocket, 0));
    const bool abandoned =
        ::connect(probe.get(), address, sizeof local) != 0 && errno == ECONNREFUSED;
    if (abandoned) ::unlink(name->text.c_str());
  }
  Descriptor fd(::socket(AF_UNIX, kStreamSocket, 0));
  // Linux gives the file the mode that the socket has when it is bound.
  if (!fd || ::fchmod(fd.get(), 0600) != 0) cannot_listen(endpoint, std::strerror(errno));
  bind_and_listen(endpoint, fd.get(), address, sizeof local);
  return fd;
}

Descriptor open_port(Endpoint& endpoint) {
  const bool is_v6 = endpoint.host.find(':') != std::string::npos;
  const addrinfo hints{
      .ai_flags = AI_PASSIVE, .ai_family = is_v6 ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure = getaddrinfo(endpoint.host == "*" ? nullptr : endpoint.host.c_str(),
                                  std::to_string(endpoint.port).c_str(), &hints, &found);
  if (failure != 0) cannot_listen(endpoint, gai_strerror(failure));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  Descriptor fd(::socket(found->ai_family, kStreamSocket, 0));
  const int on = 1;  // A restart must not wait for the last run's connections to time out.
  if (fd) ::setsockopt(fd.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  bind_and_listen(endpoint, fd.get(), found->ai_addr, found->ai_addrlen);

  sockaddr_in6 bound{};  // The port has the same place in both families.
  socklen_t size = sizeof bound;
  ::getsockname(fd.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  endpoint.port = ntohs(bound.sin6_port);
  return fd;
}

}  // namespace

Descriptor open_listening_socket(Endpoint& endpoint) {
  return endpoint.is_tcp() ? open_port(endpoint) : open_socket_file(endpoint);
}

}  // namespace bloomfront
