#include "worker/extract/link_sink.h"

#include "worker/extract/limits.h"

namespace bloomfront {

void LinkSink::start_page() {
  urls_.clear();
  written_ = 0;
  base_bytes_ = 0;
  cut_ = false;
}

void LinkSink::expect(std::size_t links) {
  // A nearly empty table makes look-ups predictable, and a large one must stay in the cache.
  urls_.clear(links < 1024 ? 4 * links : links);
}

bool LinkSink::charge(const UrlView& base) {
  // A long base is copied for every link, also for those that prove to be repeats.
  base_bytes_ += base.text.size();
  cut_ |= base_bytes_ > 8 * kMaxLinkBytes;
  return !cut_;
}

void LinkSink::add(std::string_view link, const UrlView* base, std::string& out) {
  if (cut_ || (base != nullptr && !charge(*base))) return;
  const auto url = base != nullptr ? resolve_url(link, *base, scratch_) : parse_url(link, scratch_);
  if (!url || !urls_.insert(url->text)) return;
  cut_ = urls_.size() > kMaxLinks || written_ + url->text.size() >= kMaxLinkBytes;
  if (cut_) return;
  written_ += url->text.size() + 1;
  out.append(url->text).push_back('\n');
}

}  // namespace bloomfront
