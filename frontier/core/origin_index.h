#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "frontier/core/origin.h"

namespace bloomfront {

// Finds origins by name in eight bytes each. It holds only a short hash of each name, so the caller
// says which of the origins with that hash is the right one.
class OriginIndex {
 public:
  using Hash = std::uint32_t;

  // Seeded anew in each process, so a site cannot craft collisions.
  [[nodiscard]] static Hash hash(std::string_view name) {
    return static_cast<Hash>(absl::Hash<std::string_view>()(name));
  }

  void reserve(OriginId origins) { slots_.reserve(origins); }
  void add(Hash hash, OriginId id) { slots_.insert({hash, id}); }
  void prefetch(Hash hash) const { slots_.prefetch(Slot{hash}); }

  template <typename Accept>
  [[nodiscard]] std::optional<OriginId> find(Hash hash, const Accept& accept) const {
    const auto found = slots_.find(Query<Accept>{hash, accept});
    return found == slots_.end() ? std::nullopt : std::optional(found->id);
  }

 private:
  struct Slot {
    Hash hash = 0;
    OriginId id = 0;
  };
  template <typename Accept>
  struct Query {
    Hash hash;
    const Accept& accept;
  };
  struct ByHash {
    using is_transparent = void;
    template <typename Keyed>
    std::size_t operator()(const Keyed& keyed) const {
      return std::size_t{keyed.hash} << 32 | keyed.hash;
    }
    bool operator()(const Slot& a, const Slot& b) const { return a.id == b.id; }
    template <typename Accept>
    bool operator()(const Slot& slot, const Query<Accept>& query) const {
      return slot.hash == query.hash && query.accept(slot.id);
    }
  };

  absl::flat_hash_set<Slot, ByHash, ByHash> slots_;
};

}  // namespace bloomfront
