#pragma once

#include <curl/curl.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace bloomfront {

// The open connections, looked-up names and TLS sessions that later fetches may use again. libcurl
// walks a whole cache at the end of every transfer, so hosts are spread over many small ones.
// Not thread-safe.
class HostCaches {
 public:
  struct Cache {
    std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)> share{nullptr, curl_share_cleanup};
    std::size_t transfers = 0;
    std::chrono::steady_clock::time_point pruned;  // When old names were last taken out.
  };

  // One transfer's use of a cache.
  struct Use {
    Cache* cache = nullptr;
    bool prunes = false;
  };

  // For at most `transfers` at once. Idle connections never hold more than `idle_sockets`, which
  // must be at least as many.
  HostCaches(CURLM* multi, std::size_t transfers, std::size_t idle_sockets);

  // Call these before a handle joins the multi handle, and after it has left.
  [[nodiscard]] Use attach(CURL* easy, std::string_view host);
  static void detach(const Use& use);

 private:
  void keep_connections(std::size_t each);

  CURLM* multi_;
  std::vector<Cache> caches_;
  std::size_t kept_each_ = 0;
};

}  // namespace bloomfront
