#include "tests/support/nginx.h"

#include <csignal>
#include <fstream>
#include <stdexcept>

namespace bloomfront::testing {

Nginx::Nginx(const std::filesystem::path& root, const std::string& directives) {
  std::string http =
      "include /etc/nginx/mime.types; keepalive_requests 1000000;\n"
      "log_format brief '$status $request_uri'; access_log access.log brief;\n";
  for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) {
    http += std::string(kind) + "_temp_path temp;\n";
  }
  http += "server { listen 127.0.0.1:" + std::to_string(port_) + "; root \"" + root.string() +
          "\"; log_not_found off; " + directives + " }\n";
  write_file(directory_ / "nginx.conf",
             "daemon off; master_process off; pid nginx.pid; error_log stderr;\n"
             "events { worker_connections 1000; }\nhttp {\n" +
                 http + "}\n");
  process_.emplace(
      Words{"/usr/sbin/nginx", "-e", "stderr", "-p", directory_.path(), "-c", "nginx.conf"});
  // It writes the file once it listens.
  const auto started = [this] { return std::filesystem::exists(directory_ / "nginx.pid"); };
  if (!eventually([&] { return started() || !process_->running(); }) || !started()) {
    throw std::runtime_error("nginx (the package nginx-light) did not start: " + process_->err());
  }
}

std::string Nginx::url(const std::string& target) const {
  return "http://127.0.0.1:" + std::to_string(port_) + target;
}

std::vector<Nginx::Access> Nginx::stop() {
  process_->signal(SIGTERM);
  process_->wait();
  std::vector<Access> log;
  std::ifstream lines(directory_ / "access.log");
  for (Access access; lines >> access.status >> access.target;) log.push_back(access);
  return log;
}

}  // namespace bloomfront::testing
