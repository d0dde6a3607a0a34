#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

enum class AddressClass : std::uint8_t { kPublic, kLoopback, kPrivate, kLinkLocal, kReserved };

// An IPv6 address that carries an IPv4 one (mapped, NAT64, 6to4) has the class of the latter.
// Brackets are optional. Empty if `text` is no address.
[[nodiscard]] std::optional<AddressClass> classify_address(std::string_view text);

[[nodiscard]] bool may_reach(wire::Lease::Reach reach, AddressClass address);

[[nodiscard]] std::string address_text(const sockaddr& address);
// Why `address` was refused, and the setting that allows it.
[[nodiscard]] std::string describe_refusal(std::string_view address, AddressClass kind);

}  // namespace bloomfront
