#include "tests/support/certificate.h"

#include <stdexcept>

#include "tests/support/process.h"

namespace bloomfront::testing {

Certificate make_loopback_certificate() {
  Certificate made{std::make_unique<TempDir>()};
  const Finished openssl = run({"openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec",
                                "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=mock",
                                "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost", "-out",
                                made.file(), "-keyout", made.key_file()});
  if (openssl.status != 0) throw std::runtime_error("openssl failed: " + openssl.err);
  return made;
}

}  // namespace bloomfront::testing
