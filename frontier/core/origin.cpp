#include "frontier/core/origin.h"

namespace bloomfront {

std::string_view host_and_port_of(std::string_view origin) {
  return origin.substr(origin.find('/') + 2);
}

std::string_view host_of(std::string_view origin) {
  const std::string_view host = host_and_port_of(origin);
  return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
}

std::string address_of(std::string_view origin) {
  std::string address(host_and_port_of(origin));
  if (address == host_of(origin)) address += origin.starts_with("https") ? ":443" : ":80";
  return address;
}

}  // namespace bloomfront
