#include "worker/fetch/failure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace bloomfront {
namespace {

constexpr std::size_t kHostsRemembered = 4096;
// A guess: this many good hosts do not fall silent together with no other answering in between.
constexpr std::size_t kSilencedInOutage = 3;

bool is_local_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM ||
         error == ENETDOWN;
}

std::string reason_for(const Failure& failure) {
  const CURLcode code = failure.code;
  if (code == CURLE_COULDNT_CONNECT && failure.system_error != 0) {
    return fmt::format("cannot connect{}: {}", failure.proxied ? " to fetch.proxy" : "",
                       std::strerror(failure.system_error));
  }
  // For these libcurl's own text may quote the proxy's address with its password.
  if (failure.proxied && (code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_COULDNT_CONNECT ||
                          code == CURLE_NOT_BUILT_IN)) {
    return fmt::format("cannot use fetch.proxy: {}", curl_easy_strerror(code));
  }
  if (code == CURLE_COULDNT_RESOLVE_HOST) return fmt::format("cannot resolve {}", failure.host);
  const std::string_view text = failure.detail.empty() ? curl_easy_strerror(code) : failure.detail;
  if (code == CURLE_OPERATION_TIMEDOUT) return fmt::format("{} (fetch.timeout)", text);
  if (code == CURLE_SSL_CONNECT_ERROR && text.ends_with("wrong version number")) {
    return "the server does not speak TLS on this port; try http://";
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    return fmt::format("{}; fetch.ca-file names the authorities to trust", text);
  }
  return std::string(text);
}

}  // namespace

bool has_default_route() {
  std::ifstream ipv4("/proc/net/route");
  if (!ipv4) return true;
  std::string line;
  while (std::getline(ipv4, line)) {
    if (line.find("\t00000000\t") == line.find('\t')) return true;
  }
  std::ifstream ipv6("/proc/net/ipv6_route");
  const std::string everywhere = std::string(32, '0') + " 00 ";
  while (std::getline(ipv6, line)) {
    if (line.starts_with(everywhere) && !line.ends_with(" lo")) return true;
  }
  return false;
}

FailureJudge::FailureJudge(std::function<bool()> has_route)
    : has_route_(std::move(has_route)), answered_(kHostsRemembered) {}

void FailureJudge::note_answer(std::string_view host) {
  const std::size_t hash = std::hash<std::string_view>{}(host);
  answered_[hash % kHostsRemembered] = hash;
  silenced_.clear();
  any_answer_ = true;
}

void FailureJudge::judge(const Failure& failure, wire::Report& report) {
  report.set_outcome(outcome_of(failure));
  report.set_reason(reason_for(failure));
}

wire::Report::Outcome FailureJudge::outcome_of(const Failure& failure) {
  switch (failure.code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_URL_MALFORMAT:
      return wire::Report::REFUSED;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_NOT_BUILT_IN:
      return wire::Report::NO_NETWORK;
    case CURLE_COULDNT_RESOLVE_HOST:
      return looks_like_outage(failure) ? wire::Report::NO_NETWORK : wire::Report::NO_SUCH_HOST;
    case CURLE_COULDNT_CONNECT:
      if (failure.proxied || is_local_shortage(failure.system_error)) {
        return wire::Report::NO_NETWORK;
      }
      if (failure.system_error == ECONNREFUSED) return wire::Report::UNREACHABLE;
      // With a default route this is only a host on IPv6 seen from a machine on IPv4.
      if (failure.system_error == ENETUNREACH && !has_route_()) return wire::Report::NO_NETWORK;
      [[fallthrough]];
    case CURLE_OPERATION_TIMEDOUT:
      if (!failure.connected && looks_like_outage(failure)) return wire::Report::NO_NETWORK;
      [[fallthrough]];
    default:
      return failure.connected ? wire::Report::BROKEN : wire::Report::UNREACHABLE;
  }
}

bool FailureJudge::looks_like_outage(const Failure& failure) {
  if (!any_answer_) return false;  // So that a mistyped seed is called what it is.
  const std::size_t hash = std::hash<std::string_view>{}(failure.host);
  const bool known = answered_[hash % kHostsRemembered] == hash;
  if (known && silenced_.size() < kSilencedInOutage &&
      std::find(silenced_.begin(), silenced_.end(), hash) == silenced_.end()) {
    silenced_.push_back(hash);
  }
  // Names seldom vanish in the middle of a crawl; resolvers do.
  const bool name_vanished = known && failure.code == CURLE_COULDNT_RESOLVE_HOST;
  return name_vanished || silenced_.size() == kSilencedInOutage;
}

}  // namespace bloomfront
