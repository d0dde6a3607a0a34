#include "filter/url/host.h"

#include <unicode/uidna.h>

#include "filter/url/byte_vector.h"
#include "filter/url/ip_address.h"
#include "filter/url/percent.h"

namespace bloomfront {
namespace {

constexpr auto kForbiddenInHost = ascii::ByteSet("#%/:<>?@[\\]^|").and_unprintable();

// DNS names end at 253 bytes, and ICU's time grows faster than a name's length.
constexpr std::size_t kMaxInternationalHostBytes = 512;

bool append_punycode(std::string_view name, std::string& out) {
  static const UIDNA* const idna = [] {
    UErrorCode status = U_ZERO_ERROR;
    return uidna_openUTS46(UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ |
                               UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE,
                           &status);
  }();
  // The URL Standard checks neither hyphens nor lengths.
  constexpr unsigned kTolerated = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG |
                                  UIDNA_ERROR_DOMAIN_NAME_TOO_LONG | UIDNA_ERROR_LEADING_HYPHEN |
                                  UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4;
  if (idna == nullptr || name.size() > kMaxInternationalHostBytes) return false;
  // Links come in runs on one host, and ICU takes several times as long as the rest of a URL.
  thread_local std::string last_name;
  thread_local std::string last_encoded;
  if (name == last_name) {
    out += last_encoded;
    return true;
  }
  char encoded[2 * kMaxInternationalHostBytes];
  UIDNAInfo info = UIDNA_INFO_INITIALIZER;
  UErrorCode status = U_ZERO_ERROR;
  const int size = uidna_nameToASCII_UTF8(idna, name.data(), static_cast<int>(name.size()), encoded,
                                          sizeof encoded, &info, &status);
  if (U_FAILURE(status) || (info.errors & ~kTolerated) != 0) return false;
  last_name = name;
  out += last_encoded.assign(encoded, size);
  return true;
}

}  // namespace

bool append_canonical_host(std::string_view written, std::string& out) {
  if (written.starts_with('[')) {
    out += '[';
    if (!written.ends_with(']') || !append_ipv6(written.substr(1, written.size() - 2), out)) {
      return false;
    }
    out += ']';
    return true;
  }
  const std::size_t start = out.size();
  std::string decoded;
  const auto needs_mapping = [](bytes::Vector v) { return (v == '%') | (v < 0); };
  const auto is_high = [](bytes::Vector v) { return v < 0; };
  const bool plain = bytes::find(written, 0, needs_mapping) == written.size();
  if (!plain && written.find('%') != std::string_view::npos)
    written = decoded = percent_decode(written);
  if (plain || bytes::find(written, 0, is_high) == written.size()) {
    out += written;
  } else if (!append_punycode(written, out)) {
    return false;
  }
  for (char *c = out.data() + start, *end = out.data() + out.size(); c != end; ++c) {
    if (kForbiddenInHost(*c)) return false;
    *c = ascii::lower(*c);
  }
  if (!ends_in_number(std::string_view(out).substr(start))) return out.size() > start;
  const std::string number = out.substr(start);
  out.resize(start);
  return append_ipv4(number, out);
}

std::optional<std::string> canonical_host(std::string_view written) {
  std::string host;
  if (!append_canonical_host(written, host)) return std::nullopt;
  return host;
}

bool is_ip_address(std::string_view host) { return host.starts_with('[') || ends_in_number(host); }

}  // namespace bloomfront
