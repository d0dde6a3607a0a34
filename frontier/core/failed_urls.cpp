#include "frontier/core/failed_urls.h"

namespace bloomfront {

FailedUrls::FailedUrls(Storage& storage, bool retry)
    : storage_(storage), retrying_(retry), first_batch_of_run_(storage.batch()) {}

void FailedUrls::add(OriginId origin, Entry entry) {
  entry.repeat = false;
  entry.chain = {};
  Encoder(added_).number(origin).text(entry.encoded());
}

void FailedUrls::retry_some(const std::function<void(OriginId, const Entry&)>& enqueue) {
  constexpr std::size_t kRetriesPerStep = 4000;
  if (!retrying_) return;
  std::size_t count = 0;
  storage_.scan(Key(Table::kFailed, {next_batch_}), Key(Table::kFailed, {first_batch_of_run_}),
                [&](std::string_view key, std::string_view record) {
                  for (Decoder in(record); !in.done(); ++count) {
                    const auto origin = in.number<OriginId>();
                    enqueue(origin, Entry::decode(in.text()));
                  }
                  storage_.erase(key);
                  next_batch_ = Key::part(key, 0) + 1;
                  return count < kRetriesPerStep;
                });
  retrying_ = count >= kRetriesPerStep;
}

void FailedUrls::end_batch() {
  if (!added_.empty()) storage_.put(Key(Table::kFailed, {storage_.batch()}), added_);
  added_.clear();
}

}  // namespace bloomfront
