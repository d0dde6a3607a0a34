#include "worker/fetch/address_guard.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace bloomfront {
namespace {

using enum AddressClass;

struct AddressRange {
  std::array<std::uint8_t, 16> prefix;
  unsigned bits;
  AddressClass kind;
  unsigned ipv4_at = 0;  // If not 0, the IPv4 address at this offset decides.

  [[nodiscard]] bool holds(const std::uint8_t* address) const {
    const unsigned whole = bits / 8;
    return std::equal(address, address + whole, prefix.begin()) &&
           (bits % 8 == 0 || (address[whole] ^ prefix[whole]) >> (8 - bits % 8) == 0);
  }
};

// The first range that holds an address wins.
constexpr AddressRange kIpv4Ranges[] = {
    {{127}, 8, kLoopback},     {{0, 0, 0, 0}, 32, kLoopback},  // Linux connects it to loopback.
    {{10}, 8, kPrivate},       {{172, 16}, 12, kPrivate},     {{192, 168}, 16, kPrivate},
    {{100, 64}, 10, kPrivate}, {{198, 18}, 15, kPrivate},     {{169, 254}, 16, kLinkLocal},
    {{0}, 8, kReserved},       {{192, 0, 0}, 24, kReserved},  {{224}, 3, kReserved},
    {{}, 0, kPublic}};

constexpr AddressRange kIpv6Ranges[] = {
    {{}, 127, kLoopback},
    {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96, kPublic, 12},  // Mapped.
    {{0, 0x64, 0xff, 0x9b}, 96, kPublic, 12},                       // NAT64.
    {{0x20, 0x02}, 16, kPublic, 2},                                 // 6to4.
    {{0, 0x64, 0xff, 0x9b, 0, 1}, 48, kPrivate},                    // NAT64 for local use.
    {{0xfc}, 7, kPrivate},
    {{0xfe, 0xc0}, 10, kPrivate},
    {{0xfe, 0x80}, 10, kLinkLocal},
    {{0x20, 0x01, 0, 0}, 32, kReserved},  // Teredo.
    {{0x20}, 3, kPublic},
    {{}, 0, kReserved}};

AddressClass classify_bytes(int family, const void* bytes) {
  const auto* address = static_cast<const std::uint8_t*>(bytes);
  const auto holds = [&address](const AddressRange& range) { return range.holds(address); };
  if (family == AF_INET6) {
    const AddressRange& range =
        *std::find_if(std::begin(kIpv6Ranges), std::end(kIpv6Ranges), holds);
    if (range.ipv4_at == 0) return range.kind;
    address += range.ipv4_at;
  }
  return std::find_if(std::begin(kIpv4Ranges), std::end(kIpv4Ranges), holds)->kind;
}

const void* address_bytes(const sockaddr& address) {
  if (address.sa_family == AF_INET6) {
    return &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  }
  return &reinterpret_cast<const sockaddr_in&>(address).sin_addr;
}

}  // namespace

std::optional<AddressClass> classify_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const int family = text.find(':') == std::string_view::npos ? AF_INET : AF_INET6;
  in6_addr bytes{};
  if (inet_pton(family, std::string(text).c_str(), &bytes) != 1) return std::nullopt;
  return classify_bytes(family, &bytes);
}

bool may_reach(wire::Lease::Reach reach, AddressClass address) {
  if (address == kPublic || reach == wire::Lease::ANY) return true;
  return reach == wire::Lease::PRIVATE && (address == kLoopback || address == kPrivate);
}

std::string address_text(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(address.sa_family, address_bytes(address), text.data(), text.size());
  return text.data();
}

std::string describe_refusal(std::string_view address, AddressClass kind) {
  constexpr std::array kNames{"public", "loopback", "private", "link-local", "reserved"};
  return fmt::format("{} is a {} address; set fetch.allow-private to fetch from it", address,
                     kNames.at(static_cast<std::size_t>(kind)));
}

}  // namespace bloomfront
