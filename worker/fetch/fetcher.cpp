#include "worker/fetch/fetcher.h"

#include <sys/mman.h>

#include <system_error>

namespace bloomfront {

Fetcher::Fetcher(CurlLoop& loop, const Limits& limits)
    : context_{.loop = loop,
               .caches = HostCaches(loop.multi(), limits.transfers, limits.idle_sockets),
               .budget = BodyBudget(limits.body_bytes),
               .judge = FailureJudge()} {}

void Fetcher::reset(const wire::FetchSettings& settings) {
  idle_.clear();
  transfers_.clear();
  for (const auto& page : finished_) context_.budget.give_back(*page);
  finished_.clear();

  const std::string& pem = settings.ca_certificates();
  if (pem.empty()) {
    context_.ca_file.clear();
  } else if (pem != context_.settings.ca_certificates()) {
    // libcurl caches the authorities of a file, by its name, but not those given in memory. The old
    // descriptor is still open here, so the new one has another name.
    Descriptor file(memfd_create("authorities", MFD_CLOEXEC));
    if (!file || ::write(file.get(), pem.data(), pem.size()) != std::ssize(pem)) {
      throw std::system_error(errno, std::generic_category(), "cannot keep fetch.ca-file");
    }
    authorities_ = std::move(file);
    context_.ca_file = "/proc/self/fd/" + std::to_string(authorities_.get());
  }
  context_.settings = settings;
}

void Fetcher::start(wire::Lease lease) {
  if (idle_.empty()) {
    idle_.push_back(transfers_.emplace_back(std::make_unique<Transfer>(context_)).get());
  }
  Transfer& transfer = *idle_.back();
  idle_.pop_back();
  auto page = std::make_unique<Page>();
  page->lease = std::move(lease);
  if (!transfer.start(std::move(page))) finish(transfer, CURLE_URL_MALFORMAT);
}

void Fetcher::finish(Transfer& transfer, CURLcode result) {
  finished_.push_back(transfer.finish(result));
  idle_.push_back(&transfer);
}

std::unique_ptr<Page> Fetcher::next_finished() {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(context_.loop.multi(), &left)) {
    finish(Transfer::of(message->easy_handle), message->data.result);
  }
  if (finished_.empty()) return nullptr;
  std::unique_ptr<Page> page = std::move(finished_.front());
  finished_.pop_front();
  return page;
}

void Fetcher::release(std::unique_ptr<Page> page) {
  const bool room = context_.budget.give_back(*page);
  page.reset();
  if (!room || !std::exchange(context_.any_paused, false)) return;
  for (const auto& transfer : transfers_) {
    if (const CURLcode result = transfer->resume(); result != CURLE_OK) finish(*transfer, result);
  }
}

}  // namespace bloomfront
