#pragma once

#include <optional>
#include <string>

#include "frontier/core/crawl_state.h"

namespace bloomfront {

// Everything of a Status but its state. `detailed` adds the hosts, in a pass over them all.
[[nodiscard]] wire::Status describe_crawl(const CrawlState& crawl, bool detailed);

// What would become of a link to this URL. It is not marked seen.
[[nodiscard]] wire::Checked::Verdict check_url(CrawlState& crawl, std::string_view text);

// The canonical host that a user means by a name, a name and port, or a URL.
[[nodiscard]] std::optional<std::string> host_named(std::string_view text);

using Counts = google::protobuf::RepeatedPtrField<wire::Count>;
void add_by_name(const Counts& more, Counts& sum);
// Adds another shard's status to `sum`.
void add_status(const wire::Status& shard, wire::Status& sum);

}  // namespace bloomfront
