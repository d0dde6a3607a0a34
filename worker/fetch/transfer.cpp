#include "worker/fetch/transfer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "worker/fetch/address_guard.h"
#include "worker/fetch/content_coding.h"

namespace bloomfront {
namespace {

constexpr long kReceiveBufferBytes = 128L << 10;
constexpr std::uint32_t kProxyWantsCredentials = 407;

bool is_whole_head(std::string_view block) {
  return block.ends_with("\n\r\n") || block.ends_with("\n\n");
}

// A server may claim any length, so the claim alone must make no memory resident.
void reserve_body(std::string& body, std::size_t claimed) {
  constexpr std::size_t kMostReserved = std::size_t{16} << 20;
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  constexpr std::size_t kSmallPagesFirst = std::size_t{256} << 10;
  body.reserve(std::min(claimed, kMostReserved));
  if (body.capacity() < 2 * kHugePage) return;
  // Faults on small pages would take longer than the download and the search together.
  void* start = body.data() + kSmallPagesFirst;
  std::size_t size = body.capacity() - kSmallPagesFirst;
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace

Transfer::Transfer(TransferContext& context) : context_(context), easy_(curl_easy_init()) {
  if (easy_ == nullptr) throw std::bad_alloc();
  const wire::FetchSettings& settings = context.settings;
  const auto set = [this](CURLoption option, auto value) {
    curl_easy_setopt(easy_, option, value);
  };
  const auto timeout = static_cast<long>(std::min<std::uint64_t>(settings.timeout_ms(), INT32_MAX));
  set(CURLOPT_PRIVATE, this);
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_USERAGENT, settings.user_agent().c_str());
  // The archive holds what was on the wire: HTTP/1.1 text, and bodies that are still compressed.
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_ACCEPT_ENCODING, kAcceptEncoding);
  set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
  set(CURLOPT_BUFFERSIZE, kReceiveBufferBytes);
  // Empty values keep the environment's proxy variables out.
  set(CURLOPT_PROXY, settings.proxy().c_str());
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_TIMEOUT_MS, timeout);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Or a timed-out name lookup would block every transfer.
  // With a directory of authorities libcurl reads them all again for each connection.
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  set(CURLOPT_PROXY_CAPATH, static_cast<const char*>(nullptr));
  if (!context.ca_file.empty()) {
    set(CURLOPT_CAINFO, context.ca_file.c_str());
    set(CURLOPT_PROXY_CAINFO, context.ca_file.c_str());
  }
  set(CURLOPT_OPENSOCKETFUNCTION, on_open);
  set(CURLOPT_OPENSOCKETDATA, this);
  set(CURLOPT_CLOSESOCKETFUNCTION, CurlLoop::close_socket);
  set(CURLOPT_CLOSESOCKETDATA, &context.loop);
  set(CURLOPT_PREREQFUNCTION, on_connected);
  set(CURLOPT_PREREQDATA, this);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, this);
}

Transfer::~Transfer() {
  if (busy()) context_.budget.give_back(*finish(CURLE_ABORTED_BY_CALLBACK));
  curl_easy_cleanup(easy_);
  curl_slist_free_all(fields_);
}

Transfer& Transfer::of(CURL* easy) {
  char* transfer = nullptr;
  curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
  return *reinterpret_cast<Transfer*>(transfer);
}

bool Transfer::start(std::unique_ptr<Page> page) {
  page_ = std::move(page);
  page_->started = std::chrono::system_clock::now();
  attempt_ = {.started = std::chrono::steady_clock::now()};
  error_[0] = '\0';

  std::string scratch;
  const std::optional<UrlView> url = parse_url(page_->lease.url(), scratch);
  if (!url) {
    attempt_.refusal = "not an http or https URL";
    return false;
  }
  attempt_.host = url->host();
  if (proxied()) {
    // The proxy resolves names, so only what the URL spells out can be checked.
    const bool local = attempt_.host == "localhost" || attempt_.host.ends_with(".localhost");
    if (!guard_admits(local ? "127.0.0.1" : attempt_.host)) return false;
  }
  set_request_fields();
  attempt_.cache = context_.caches.attach(easy_, attempt_.host);
  return set_url(*url) && curl_multi_add_handle(context_.loop.multi(), easy_) == CURLM_OK;
}

bool Transfer::set_url(const UrlView& url) {
  const auto set = [this](CURLoption option, std::string_view text) {
    return curl_easy_setopt(easy_, option, std::string(text).c_str()) == CURLE_OK;
  };
  // libcurl copies a URL several times, a byte at a time, but sends a target as it is. Only it
  // knows which form of target a proxy needs.
  if (proxied()) return set(CURLOPT_URL, url.text);
  return set(CURLOPT_URL, url.root()) && set(CURLOPT_REQUEST_TARGET, url.target());
}

void Transfer::set_request_fields() {
  curl_slist_free_all(std::exchange(fields_, nullptr));
  for (const std::string& field : request_fields(page_->lease)) {
    fields_ = curl_slist_append(fields_, field.c_str());
  }
  curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, fields_);
}

std::unique_ptr<Page> Transfer::finish(CURLcode result) {
  wire::Report& report = page_->report;
  const auto taken = std::chrono::steady_clock::now() - attempt_.started;
  report.set_lease(page_->lease.id());
  report.set_ms(std::chrono::duration_cast<std::chrono::milliseconds>(taken).count());
  if (result == CURLE_OK && !attempt_.head_parsed) {
    parse_head();
    // libcurl takes a connection that closes among the headers for an empty page.
    if (!is_whole_head(page_->head_block) || report.status() < 200) result = CURLE_PARTIAL_FILE;
  }
  if (proxied() && report.status() == kProxyWantsCredentials) {
    // The proxy's own answer must not be taken for the page.
    report.clear_status();
    report.set_outcome(wire::Report::NO_NETWORK);
    report.set_reason("fetch.proxy answered 407; give it the right user:password@");
  } else if (result == CURLE_OK || page_->body_cut) {
    report.set_bytes(attempt_.received);
    context_.judge.note_answer(attempt_.host);
  } else {
    explain_failure(result);
  }
  curl_multi_remove_handle(context_.loop.multi(), easy_);
  HostCaches::detach(attempt_.cache);
  attempt_.paused = false;
  return std::move(page_);
}

void Transfer::explain_failure(CURLcode result) {
  wire::Report& report = page_->report;
  report.clear_status();
  // A name with a public address too is judged by what happened there.
  if (!attempt_.refusal.empty() &&
      (!attempt_.tried_an_address || result == CURLE_ABORTED_BY_CALLBACK)) {
    report.set_outcome(wire::Report::REFUSED);
    report.set_reason(attempt_.refusal);
  } else if (attempt_.ever_paused) {
    report.set_outcome(wire::Report::RETURNED);  // The wait for memory may be to blame.
  } else {
    long system_error = attempt_.socket_error;
    if (system_error == 0) curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &system_error);
    context_.judge.judge({.code = result,
                          .detail = error_.data(),
                          .system_error = static_cast<int>(system_error),
                          .connected = attempt_.connected,
                          .proxied = proxied(),
                          .host = attempt_.host},
                         report);
  }
}

CURLcode Transfer::resume() {
  if (!std::exchange(attempt_.paused, false)) return CURLE_OK;
  return curl_easy_pause(easy_, CURLPAUSE_CONT);
}

bool Transfer::guard_admits(std::string_view address) {
  const std::optional<AddressClass> kind = classify_address(address);
  if (!kind || may_reach(page_->lease.reach(), *kind)) return true;
  attempt_.refusal = describe_refusal(address, *kind);
  return false;
}

curl_socket_t Transfer::on_open(void* transfer, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& self = *static_cast<Transfer*>(transfer);
  if (!self.proxied() && !self.guard_admits(address_text(address->addr))) return CURL_SOCKET_BAD;
  self.attempt_.tried_an_address = true;
  const int socket = self.context_.loop.open_socket(*address);
  if (socket < 0 && errno != EAFNOSUPPORT) self.attempt_.socket_error = errno;
  return socket;
}

// Also runs for a connection that is used again, which another lease's reach may have opened.
int Transfer::on_connected(void* transfer, char* address, char* /*local_address*/, int /*port*/,
                           int /*local_port*/) {
  auto& self = *static_cast<Transfer*>(transfer);
  if (!self.proxied()) {
    if (!self.guard_admits(address)) return CURL_PREREQFUNC_ABORT;
    self.page_->address = address;
  }
  self.attempt_.connected = true;
  return CURL_PREREQFUNC_OK;
}

std::size_t Transfer::on_header(char* line, std::size_t /*one*/, std::size_t size, void* transfer) {
  auto& self = *static_cast<Transfer*>(transfer);
  if (self.attempt_.head_parsed) return size;  // A trailer.
  std::string& block = self.page_->head_block;
  const std::string_view text(line, size);
  if (is_whole_head(block)) {
    if (!text.starts_with("HTTP/")) return size;  // A trailer after an empty body.
    block.clear();                                // That was a 1xx.
  }
  if (block.empty()) block.reserve(1024);
  block += text;
  return size;
}

void Transfer::parse_head() {
  Page& page = *page_;
  attempt_.head_parsed = true;
  page.head = parse_response_head(page.head_block);
  long status = 0;
  curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  page.report.set_status(status);
  attempt_.keeps_body =
      context_.settings.write_warc() || page.lease.kind() == wire::Lease::ROBOTS ||
      is_compressed(page.head.content_encoding) ||
      may_hold_links(page.head.content_type, extract_hints(page.lease, context_.settings));
}

std::size_t Transfer::on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
  auto& self = *static_cast<Transfer*>(transfer);
  Attempt& attempt = self.attempt_;
  Page& page = *self.page_;
  if (!attempt.head_parsed) self.parse_head();
  const std::size_t limit = size_limit(page.lease, self.context_.settings);
  const std::size_t taken = std::min(size, limit - attempt.received);
  if (attempt.keeps_body) {
    if (!self.context_.budget.take(page, taken)) {
      attempt.paused = attempt.ever_paused = self.context_.any_paused = true;
      return CURL_WRITEFUNC_PAUSE;
    }
    if (page.body.empty()) {
      reserve_body(page.body, std::min(page.head.content_length.value_or(0), limit));
    }
    page.body.append(bytes, taken);
  }
  attempt.received += taken;
  page.body_cut = taken < size;
  return taken;  // Fewer than were offered stops the transfer.
}

}  // namespace bloomfront
