#include "frontier/core/tally.h"

namespace bloomfront {
namespace {

constexpr std::array kTallyTotals{&Tally::fetched,    &Tally::failed,   &Tally::skipped,
                                  &Tally::discovered, &Tally::admitted, &Tally::retries,
                                  &Tally::body_bytes};

void add_count(google::protobuf::RepeatedPtrField<wire::Count>& out, std::string_view name,
               std::uint64_t count) {
  if (count == 0) return;
  wire::Count& added = *out.Add();
  added.set_name(std::string(name));
  added.set_count(count);
}

}  // namespace

std::string_view describe(Refusal refusal) {
  constexpr std::array<std::string_view, kRefusalCount> kNames{
      "not an http(s) URL",
      "outside scope.span",
      "not in scope.include",
      "in scope.exclude",
      "in scope.blocklist",
      "past scope.max-depth",
      "past scope.max-url-length",
      "past scope.max-repeated-segments",
      "past fetch.max-redirects",
      "past the limit of nested sitemaps",
      "with credentials that would travel unencrypted",
  };
  return kNames.at(static_cast<std::size_t>(refusal));
}

void add_counts(const RefusalCounts& counts, google::protobuf::RepeatedPtrField<wire::Count>& out) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    add_count(out, describe(static_cast<Refusal>(i)), counts[i]);
  }
}

void Tally::count_blocked(std::string_view label) {
  const auto found = blocked.find(label);
  ++(found != blocked.end() ? found->second : blocked[std::string(label)]);
}

void Tally::encode(Encoder& out) const {
  for (const auto total : kTallyTotals) out.number(this->*total);
  for (const std::uint64_t count : refused) out.number(count);
  for (const std::uint64_t count : statuses) out.number(count);
  out.number(blocked.size());
  for (const auto& [label, count] : blocked) out.text(label).number(count);
}

void Tally::decode(Decoder& in) {
  for (const auto total : kTallyTotals) this->*total = in.number();
  for (std::uint64_t& count : refused) count = in.number();
  for (std::uint64_t& count : statuses) count = in.number();
  for (auto labels = in.number(); labels > 0; --labels) {
    const std::string label(in.text());
    blocked[label] = in.number();
  }
}

void Tally::describe(wire::Status& status) const {
  status.set_fetched(fetched);
  status.set_failed(failed);
  status.set_skipped(skipped);
  status.set_discovered(discovered);
  status.set_admitted(admitted);
  status.set_retries(retries);
  status.set_body_bytes(body_bytes);
  add_counts(refused, *status.mutable_refused());
  for (std::size_t digit = 0; digit < statuses.size(); ++digit) {
    add_count(*status.mutable_statuses(), digit == 0 ? "other" : std::to_string(digit) + "xx",
              statuses[digit]);
  }
  for (const auto& [label, count] : blocked) {
    add_count(*status.mutable_blocked(), label.empty() ? "unlabelled" : label, count);
  }
}

}  // namespace bloomfront
