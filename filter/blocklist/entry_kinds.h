#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string_view>

#include "filter/blocklist/entry.h"

namespace bloomfront {

using EntryKeys = absl::InlinedVector<Fingerprint, 8>;

// Whether a list has URLs, addresses, and names with each number of dots. What it lacks is never
// looked up, which saves cache misses, and keeps "com" from matching by chance.
struct EntryKinds {
  void add(const ListEntry& entry);
  [[nodiscard]] bool has_urls() const;
  // Appends the keys of the entries that could cover a host, the most specific first.
  void append_host_keys(std::string_view canonical_host, EntryKeys& keys) const;
  // The same for `entry`, which may be a URL.
  void append_keys(const ListEntry& entry, EntryKeys& keys) const;

  std::uint64_t bits = 0;  // Part of the stored format.
};

}  // namespace bloomfront
