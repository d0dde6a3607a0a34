#include "worker/fetch/host_caches.h"

#include <algorithm>
#include <new>

namespace bloomfront {
namespace {

constexpr std::size_t kMostCaches = 64;
// Connections are kept for hosts that wait out their delay.
constexpr std::size_t kKeptPerTransfer = 4;
constexpr long kNameSeconds = 60;
constexpr long kForEver = -1;

}  // namespace

HostCaches::HostCaches(CURLM* multi, std::size_t transfers, std::size_t idle_sockets)
    : multi_(multi), caches_(std::min({idle_sockets / transfers, transfers, kMostCaches})) {
  keep_connections(std::min(kKeptPerTransfer * transfers, idle_sockets) / caches_.size());
}

HostCaches::Use HostCaches::attach(CURL* easy, std::string_view host) {
  Cache& cache = caches_[std::hash<std::string_view>{}(host) % caches_.size()];
  if (!cache.share) {
    cache.share.reset(curl_share_init());
    if (!cache.share) throw std::bad_alloc();
    for (const curl_lock_data kind :
         {CURL_LOCK_DATA_CONNECT, CURL_LOCK_DATA_DNS, CURL_LOCK_DATA_SSL_SESSION}) {
      curl_share_setopt(cache.share.get(), CURLSHOPT_SHARE, kind);
    }
  }
  // The limit counts busy connections too, so it must leave room for all of one host's.
  if (++cache.transfers > kept_each_) keep_connections(cache.transfers);
  // Only a transfer whose names expire walks them, and once a second is enough.
  const bool prunes = std::chrono::steady_clock::now() > cache.pruned + std::chrono::seconds(1);
  curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, prunes ? kNameSeconds : kForEver);
  curl_easy_setopt(easy, CURLOPT_SHARE, cache.share.get());
  return {&cache, prunes};
}

void HostCaches::detach(const Use& use) {
  if (use.cache == nullptr) return;
  --use.cache->transfers;
  if (use.prunes) use.cache->pruned = std::chrono::steady_clock::now();
}

// libcurl applies the multi handle's limit to each cache.
void HostCaches::keep_connections(std::size_t each) {
  kept_each_ = each;
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(each));
}

}  // namespace bloomfront
