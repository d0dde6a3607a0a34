#include <libpsl.h>

#include "filter/url/host.h"

namespace bloomfront {

std::string_view registrable_domain(std::string_view host) {
  if (is_ip_address(host)) return host;
  // libpsl takes the root's dot for an empty label.
  const std::string_view name = host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0));
  char terminated[256];
  const std::size_t skipped = name.size() - std::min(name.size(), sizeof terminated - 1);
  terminated[name.copy(terminated, sizeof terminated - 1, skipped)] = '\0';
  // The built-in list, not the system's newest, so that every copy of a program agrees.
  const char* domain = psl_registrable_domain(psl_builtin(), terminated);
  return domain == nullptr ? host : host.substr(skipped + (domain - terminated));
}

}  // namespace bloomfront
