#pragma once

#include "frontier/protocol/descriptor.h"
#include "frontier/protocol/endpoint.h"

namespace bloomfront {

// Opens a listening socket, and replaces a port of 0 in `endpoint` with the one chosen. A socket
// file has mode 0600 from its first moment. Throws std::runtime_error.
//
// libzmq's own bind would resolve no name, obey the umask, and take over a live socket file.
[[nodiscard]] Descriptor open_listening_socket(Endpoint& endpoint);

}  // namespace bloomfront
