#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "filter/blocklist/blocklist.h"
#include "filter/url/url.h"
#include "frontier/core/entry.h"
#include "frontier/core/storage.h"
#include "frontier/core/tally.h"

namespace bloomfront {

// Which URLs belong to the crawl: the span around its roots, the patterns, the blocklists and the
// limits that end traps. Roots are the seeds, and where they redirect to. They are stored.
class Scope {
 public:
  struct Verdict {
    Refusal refusal;
    std::string_view label = {};  // Of a blocklist entry.
  };

  // `seed` keys the hashes that stand for roots, so that a site cannot craft a match.
  Scope(const Settings::Scope& settings, std::vector<Blocklist> blocklists, std::uint64_t seed,
        Storage& storage);
  ~Scope();

  // Seeds are exempt from the span and from scope.include, and sitemaps from the path's part in
  // them. `url` has no userinfo.
  [[nodiscard]] std::optional<Verdict> refuses(const UrlView& url, const Entry& entry);
  // Names the very rule.
  [[nodiscard]] std::string explain(const Verdict& verdict, const UrlView& url) const;

  // `spelt_out` is true for a seed that the user gave, which may name a private address.
  void add_root(const UrlView& url, bool spelt_out);
  // Whether a seed spelt out this address, or "localhost", and this port.
  [[nodiscard]] bool spelt_out(std::string_view origin) const;

  // The roots added since the last call or batch, in the form that add_roots() takes.
  [[nodiscard]] std::string_view take_unshared_roots();
  void add_roots(std::string_view roots);
  void end_batch();

 private:
  class Patterns;
  // What depends on the origin alone. Links come in runs of one origin.
  struct LastOrigin {
    std::string name;
    std::uint64_t site = 0;
    bool in_span = false;
    std::optional<Blocklist::Label> blocked;
  };

  [[nodiscard]] std::uint64_t hash(std::string_view text) const;
  [[nodiscard]] std::uint64_t site_of(const UrlView& url) const;
  [[nodiscard]] bool under_prefix(std::uint64_t site, std::string_view path) const;
  [[nodiscard]] bool repeats_segments(std::string_view path) const;
  const LastOrigin& origin_facts(const UrlView& url);

  Settings::Scope settings_;
  std::vector<Blocklist> blocklists_;
  std::uint64_t seed_;
  Storage& storage_;
  std::unique_ptr<Patterns> include_;
  std::unique_ptr<Patterns> exclude_;
  absl::flat_hash_set<std::uint64_t> sites_;
  absl::flat_hash_set<std::uint64_t> domains_;
  absl::flat_hash_set<std::uint64_t> prefixes_;
  absl::flat_hash_set<std::uint64_t> addresses_;
  LastOrigin last_;
  std::string new_roots_;
  std::size_t shared_bytes_ = 0;
};

}  // namespace bloomfront
