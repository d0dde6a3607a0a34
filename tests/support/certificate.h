#pragma once

#include <memory>

#include "tests/support/files.h"

namespace bloomfront::testing {

// PEM files that last as long as this does.
struct Certificate {
  std::unique_ptr<TempDir> directory;
  [[nodiscard]] std::filesystem::path file() const { return *directory / "certificate.pem"; }
  [[nodiscard]] std::filesystem::path key_file() const { return *directory / "key.pem"; }
};

// Self-signed, for 127.0.0.1 and localhost.
[[nodiscard]] Certificate make_loopback_certificate();

}  // namespace bloomfront::testing
