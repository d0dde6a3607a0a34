#include <fmt/core.h>

#include "frontier/cli/commands.h"
#include "frontier/cli/steering.h"
#include "frontier/server/status_text.h"
#include "frontier/server/web/status_json.h"

namespace bloomfront {
namespace {

int run_status(const Arguments& arguments) {
  wire::Request request;
  request.mutable_status()->set_this_shard_only(arguments.has("this-shard"));
  const wire::Status status = CrawlAccess(crawl_address(arguments)).call(request).status();
  fmt::print("{}", arguments.json() ? status_json(status).str() + '\n' : status_text(status, true));
  return 0;
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show how far a crawl is, running or stopped",
          .description = "A running shard answers with the sums of its whole cluster.",
          .flags = address_flags({{"this-shard", "", "Leave the other shards out."}}),
          .json = true,
          .examples = {{"Look at a crawl", "bloomfront status --dir crawl-example.org"}},
          .run = run_status};
}

}  // namespace bloomfront
