#pragma once

#include <cstdint>

#include "config/settings.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// What a crawl directory keeps from its earlier runs.
struct CrawlIdentity {
  std::uint64_t seed = 0;  // Of its fingerprints.
  std::uint64_t id = 0;    // Tells directories apart, even those with one seed.
  bool narrowed = false;   // Some run has narrowed the scope, so queued URLs may be outside it.
};

// Compares `settings` with those that the crawl last ran under, and stores them. Throws
// std::invalid_argument for a change that the crawl cannot follow: another seed, URL rule or place
// in a cluster, or a wider scope without `from_now`. `fresh` is the identity of a new crawl.
CrawlIdentity adopt_settings(const Settings& settings, bool from_now, const CrawlIdentity& fresh,
                             Storage& storage);

// Overwrites those of `settings` that decide what a stopped crawl says of itself and of a URL.
void recall_settings(Storage& storage, Settings& settings);

}  // namespace bloomfront
