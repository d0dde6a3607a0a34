#include "frontier/cli/steering.h"

#include <fmt/core.h>

#include "frontier/server/web/status_json.h"

namespace bloomfront {

std::vector<Flag> address_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags{
      {"dir", "DIR", "The crawl's directory. The default is the only one in this folder."},
      {"connect", "ENDPOINT", "The frontier's --listen endpoint, in place of --dir."},
      {"key", "FILE", "This client's .key, for a frontier with keys."},
      {"server-key", "FILE", "The frontier's .pub."}};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

CrawlAddress crawl_address(const Arguments& arguments) {
  const std::optional<std::string> endpoint = arguments.text("connect");
  const std::optional<std::string> directory = arguments.text("dir");
  if (endpoint && directory) throw std::invalid_argument("give --dir or --connect, not both");
  if (!endpoint) return {directory ? std::filesystem::path(*directory) : only_crawl_here()};
  return {{},
          parse_endpoint(*endpoint),
          read_client_keys(arguments.text("key").value_or(""),
                           arguments.text("server-key").value_or(""))};
}

int steer(const Arguments& arguments, const wire::Control& control, std::string_view done) {
  wire::Request request;
  *request.mutable_control() = control;
  const wire::Reply reply = CrawlAccess(crawl_address(arguments)).call(request);
  fmt::print("{}\n", arguments.json() ? status_json(reply.status()).str() : std::string(done));
  if (reply.status().unknown_host()) {
    fmt::print(stderr,
               "No URL of {} has come here so far. Check its spelling, such as \"www.\"{}.\n",
               control.host(), reply.status().shards() > 0 ? ", and which shard owns it" : "");
  }
  return 0;
}

int steer(const Arguments& arguments, wire::Control::Action action, std::string_view done) {
  wire::Control control;
  control.set_action(action);
  return steer(arguments, control, done);
}

}  // namespace bloomfront
