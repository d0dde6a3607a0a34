#include "frontier/core/entry.h"

#include <array>

#include "frontier/core/codec.h"

namespace bloomfront {
namespace {

constexpr std::array kEntryFlags{&Entry::seed,   &Entry::sitemap,  &Entry::strayed,
                                 &Entry::repeat, &Entry::expiring, &Entry::revisit};
constexpr unsigned kHasRareFields = 1U << kEntryFlags.size();

}  // namespace

void Entry::encode(std::string& out) const {
  const bool rare = nesting != 0 || !chain.empty() || !etag.empty() || !last_modified.empty();
  unsigned flags = rare ? kHasRareFields : 0;
#pragma GCC unroll 8
  for (unsigned bit = 0; bit < kEntryFlags.size(); ++bit) {
    flags |= static_cast<unsigned>(this->*kEntryFlags[bit]) << bit;
  }
  Encoder encoder(out);
  encoder.fields(flags, depth, target, parent);
  if (rare) encoder.fields(nesting, chain, etag, last_modified);
}

std::string Entry::encoded() const {
  std::string bytes;
  encode(bytes);
  return bytes;
}

Entry Entry::decode(std::string_view bytes) {
  Decoder in(bytes);
  const auto flags = in.number<unsigned>();
  Entry entry;
#pragma GCC unroll 8
  for (unsigned bit = 0; bit < kEntryFlags.size(); ++bit) {
    entry.*kEntryFlags[bit] = (flags >> bit & 1U) != 0;
  }
  entry.depth = in.number<std::uint32_t>();
  entry.target = in.text();
  entry.parent = in.text();
  if ((flags & kHasRareFields) != 0) {
    entry.nesting = in.number<std::uint32_t>();
    entry.chain = in.text();
    entry.etag = in.text();
    entry.last_modified = in.text();
  }
  return entry;
}

std::string_view shorten_parent(std::string_view parent, std::string_view origin) {
  const bool same_origin =
      parent.size() > origin.size() && parent[origin.size()] == '/' && parent.starts_with(origin);
  return same_origin ? parent.substr(origin.size()) : parent;
}

std::string_view parent_prefix(const Entry& entry, std::string_view origin) {
  return entry.parent.starts_with('/') ? origin : std::string_view();
}

}  // namespace bloomfront
