#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace bloomfront::testing {

// Serves a directory on loopback, with keep-alive and an access log.
class Nginx {
 public:
  struct Access {
    int status = 0;
    std::string target;
  };

  // `directives` go into the server block.
  explicit Nginx(const std::filesystem::path& root, const std::string& directives = {});

  [[nodiscard]] std::string url(const std::string& target = "/") const;
  // Stops the server, so that the log is whole, and reads it.
  [[nodiscard]] std::vector<Access> stop();

 private:
  TempDir directory_;
  int port_ = free_port();
  std::optional<Process> process_;
};

}  // namespace bloomfront::testing
