#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <memory>
#include <string>

#include "filter/url/url.h"
#include "worker/fetch/body_budget.h"
#include "worker/fetch/curl_loop.h"
#include "worker/fetch/failure.h"
#include "worker/fetch/host_caches.h"
#include "worker/fetch/page.h"

namespace bloomfront {

// What all transfers share.
struct TransferContext {
  CurlLoop& loop;
  HostCaches caches;
  BodyBudget budget;
  FailureJudge judge;
  wire::FetchSettings settings;
  std::string ca_file;  // Empty for the system's authorities.
  bool any_paused = false;
};

// One libcurl easy handle, which fetches one page after another.
class Transfer {
 public:
  explicit Transfer(TransferContext& context);
  ~Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  [[nodiscard]] static Transfer& of(CURL* easy);

  // False if the page is refused at sight. Either way finish() must follow.
  [[nodiscard]] bool start(std::unique_ptr<Page> page);
  [[nodiscard]] std::unique_ptr<Page> finish(CURLcode result);

  [[nodiscard]] bool busy() const { return page_ != nullptr; }
  // Lets a download go on that was waiting for the budget. An error ends the transfer.
  [[nodiscard]] CURLcode resume();

 private:
  struct Attempt {
    std::chrono::steady_clock::time_point started;
    std::string host;
    HostCaches::Use cache;
    std::string refusal;  // By the address guard.
    std::size_t received = 0;
    int socket_error = 0;
    bool tried_an_address = false;
    bool connected = false;
    bool head_parsed = false;
    bool keeps_body = false;
    bool paused = false;
    bool ever_paused = false;
  };

  static curl_socket_t on_open(void* transfer, curlsocktype purpose, curl_sockaddr* address);
  static int on_connected(void* transfer, char* address, char* local_address, int port,
                          int local_port);
  static std::size_t on_header(char* line, std::size_t one, std::size_t size, void* transfer);
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t size, void* transfer);

  [[nodiscard]] bool proxied() const { return !context_.settings.proxy().empty(); }
  bool guard_admits(std::string_view address);
  [[nodiscard]] bool set_url(const UrlView& url);
  void set_request_fields();
  void parse_head();
  void explain_failure(CURLcode result);

  TransferContext& context_;
  CURL* easy_;
  curl_slist* fields_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<Page> page_;
  Attempt attempt_;
};

}  // namespace bloomfront
