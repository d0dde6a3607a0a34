#pragma once

#include <string>

#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

// Lines for people. `detailed` adds workers, hosts and failures.
[[nodiscard]] std::string status_text(const wire::Status& status, bool detailed);
// Such as "3 outside scope.span, 1 in scope.exclude".
[[nodiscard]] std::string counts_text(
    const google::protobuf::RepeatedPtrField<wire::Count>& counts);

}  // namespace bloomfront
