#pragma once

#include <cstddef>

namespace bloomfront {

// What one page may yield.
inline constexpr std::size_t kMaxLinks = 1'000'000;
inline constexpr std::size_t kMaxLinkBytes = std::size_t{32} << 20;
// The sitemaps.org limit, which also bounds what a gzip sitemap may inflate to.
inline constexpr std::size_t kMaxSitemapBytes = std::size_t{50} << 20;

}  // namespace bloomfront
