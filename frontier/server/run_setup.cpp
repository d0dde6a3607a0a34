#include "frontier/server/run_setup.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iterator>

namespace bloomfront {
namespace {

void require_readable(std::string_view key, const std::string& path) {
  if (path.empty() || ::access(path.c_str(), R_OK) == 0) return;
  throw std::invalid_argument(
      fmt::format("{}: cannot read {}: {}", key, path, std::strerror(errno)));
}

}  // namespace

RunOptions load_run_options(const Settings& settings) {
  RunOptions options{.fresh_identity = {random_seed(), random_seed()}};
  for (const std::string& path : settings.scope.blocklist) {
    require_readable("scope.blocklist", path);
    options.blocklists.push_back(Blocklist::open(
        path, [](const std::string& warning) { fmt::print(stderr, "{}\n", warning); }));
  }
  require_readable("cluster.credentials", settings.cluster.credentials);
  require_readable("fetch.ca-file", settings.fetch.ca_file);
  if (!settings.fetch.ca_file.empty()) {
    std::ifstream in(settings.fetch.ca_file);
    options.ca_certificates.assign(std::istreambuf_iterator<char>(in), {});
    if (options.ca_certificates.find("-----BEGIN ") == std::string::npos) {
      throw std::invalid_argument("fetch.ca-file: " + settings.fetch.ca_file +
                                  " holds no PEM certificate");
    }
  }
  return options;
}

std::optional<ServerKeys> load_server_keys(const Settings::Server& settings) {
  if (settings.key.empty() && settings.allow.empty()) return std::nullopt;
  if (settings.key.empty() || settings.allow.empty()) {
    throw std::invalid_argument(
        "server.key and server.allow go together: the frontier's .key, and the .pub of each "
        "client. "
        "Make them with `bloomfront keygen frontier` and `bloomfront keygen worker`");
  }
  ServerKeys keys{read_secret_key(settings.key)};
  for (const std::string& file : settings.allow) keys.allowed.push_back(read_public_key(file));
  return keys;
}

}  // namespace bloomfront
