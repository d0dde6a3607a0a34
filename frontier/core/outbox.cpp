#include "frontier/core/outbox.h"

#include <algorithm>

namespace bloomfront {
namespace {

// A message holds up to twice this and one section, well under NATS's limit of 1 MiB.
constexpr std::size_t kOutboxBatchBytes = 200 << 10;

}  // namespace

void ShardCounts::encode(Encoder& out) const {
  for (std::size_t i = 0; i < sent.size(); ++i) out.number(sent[i]).number(received[i]);
}

void ShardCounts::decode(Decoder& in) {
  for (std::size_t i = 0; i < sent.size(); ++i) {
    sent[i] = in.number();
    received[i] = in.number();
  }
}

Outbox::Outbox(ShardId shards, Storage& storage)
    : storage_(storage),
      counts_{std::vector<std::uint64_t>(shards), std::vector<std::uint64_t>(shards)},
      confirmed_(shards),
      open_(shards) {
  if (std::string record; storage_.get(meta_key(Meta::kOutbox), record)) {
    Decoder in(record);
    counts_.decode(in);
    for (std::uint64_t& number : confirmed_) number = in.number();
  }
  durable_ = counts_;  // Opening the store has synced all that it found.
}

void Outbox::append(ShardId owner, std::string_view section) {
  open_[owner].append(section);
  changed_ = true;
  if (open_[owner].size() >= kOutboxBatchBytes) seal(owner);
}

void Outbox::seal(ShardId owner) {
  if (open_[owner].empty()) return;
  storage_.put(Key(Table::kOutbox, {owner, ++counts_.sent[owner]}), open_[owner]);
  open_[owner].clear();
}

bool Outbox::accept(ShardId sender, std::uint64_t number) {
  if (number != counts_.received[sender] + 1) return false;
  counts_.received[sender] = number;
  return changed_ = true;
}

void Outbox::confirm(ShardId owner, std::uint64_t number) {
  while (confirmed_[owner] < std::min(number, durable_.sent[owner])) {
    storage_.erase(Key(Table::kOutbox, {owner, ++confirmed_[owner]}));
    confirmed_more_ = true;
  }
}

std::uint64_t Outbox::read(ShardId owner, std::uint64_t after, Encoder& out) {
  std::size_t bytes = 0;
  std::string batch;
  while (after < durable_.sent[owner] && bytes < kOutboxBatchBytes) {
    if (!storage_.get(Key(Table::kOutbox, {owner, ++after}), batch)) {
      throw std::runtime_error("the store is damaged: a batch of an outbox is missing");
    }
    out.number(after).text(batch);
    bytes += batch.size();
  }
  return after;
}

std::uint64_t Outbox::waiting() const {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < confirmed_.size(); ++i) count += counts_.sent[i] - confirmed_[i];
  return count;
}

void Outbox::end_batch() {
  if (!changed_ && !confirmed_more_) return;
  for (ShardId owner = 0; owner < open_.size(); ++owner) seal(owner);
  std::string record;
  Encoder out(record);
  counts_.encode(out);
  for (const std::uint64_t number : confirmed_) out.number(number);
  storage_.put(meta_key(Meta::kOutbox), record);
  if (changed_) unsynced_.emplace_back(storage_.batch(), counts_);
  changed_ = confirmed_more_ = false;
}

void Outbox::synced(std::uint64_t batch) {
  for (; !unsynced_.empty() && unsynced_.front().first <= batch; unsynced_.pop_front()) {
    durable_ = std::move(unsynced_.front().second);
  }
}

}  // namespace bloomfront
