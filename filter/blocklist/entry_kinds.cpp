#include "filter/blocklist/entry_kinds.h"

#include <algorithm>

#include "filter/url/host.h"

namespace bloomfront {
namespace {

constexpr std::uint64_t kUrlKind = std::uint64_t{1} << 63;
constexpr std::uint64_t kAddressKind = std::uint64_t{1} << 62;

std::uint64_t name_kind(std::ptrdiff_t dots) {
  return std::uint64_t{1} << std::min<std::ptrdiff_t>(dots, 61);
}

}  // namespace

void EntryKinds::add(const ListEntry& entry) {
  const std::string_view host = without_final_dot(entry.host);
  if (entry.url) {
    bits |= kUrlKind;
  } else {
    bits |= is_ip_address(host) ? kAddressKind : name_kind(std::ranges::count(host, '.'));
  }
}

bool EntryKinds::has_urls() const { return (bits & kUrlKind) != 0; }

void EntryKinds::append_host_keys(std::string_view canonical_host, EntryKeys& keys) const {
  std::string_view host = without_final_dot(canonical_host);
  if (is_ip_address(host)) {
    if ((bits & kAddressKind) != 0) keys.push_back(ListEntry{host}.key());
    return;
  }
  for (std::ptrdiff_t dots = std::ranges::count(host, '.'); dots >= 0; --dots) {
    if ((bits & name_kind(dots)) != 0) keys.push_back(ListEntry{host}.key());
    host.remove_prefix(host.find('.') + 1);
  }
}

void EntryKinds::append_keys(const ListEntry& entry, EntryKeys& keys) const {
  if (entry.url && has_urls()) keys.push_back(entry.key());
  append_host_keys(entry.host, keys);
}

}  // namespace bloomfront
