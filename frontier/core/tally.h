#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "frontier/core/codec.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// Why a URL was not offered to the gate. The order is stored.
enum class Refusal : std::uint8_t {
  kInvalid,
  kOutOfSpan,
  kNotIncluded,
  kExcluded,
  kBlocked,
  kTooDeep,
  kTooLong,
  kRepeatedSegments,
  kTooManyRedirects,
  kSitemapNesting,
  kCredentials,
};
inline constexpr std::size_t kRefusalCount = 11;
using RefusalCounts = std::array<std::uint64_t, kRefusalCount>;

// Such as "outside scope.span".
[[nodiscard]] std::string_view describe(Refusal refusal);
void add_counts(const RefusalCounts& counts, google::protobuf::RepeatedPtrField<wire::Count>& out);

// What a crawl has done over all its runs.
struct Tally {
  std::uint64_t fetched = 0;
  std::uint64_t failed = 0;
  std::uint64_t skipped = 0;
  std::uint64_t discovered = 0;
  std::uint64_t admitted = 0;
  std::uint64_t retries = 0;
  std::uint64_t body_bytes = 0;
  RefusalCounts refused{};
  std::array<std::uint64_t, 6> statuses{};                    // By first digit; 0 for any other.
  std::map<std::string, std::uint64_t, std::less<>> blocked;  // By label.

  void count_refusal(Refusal refusal) { ++refused.at(static_cast<std::size_t>(refusal)); }
  void count_blocked(std::string_view label);

  void encode(Encoder& out) const;
  void decode(Decoder& in);
  void describe(wire::Status& status) const;
};

}  // namespace bloomfront
