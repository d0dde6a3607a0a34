#include "frontier/core/lane.h"

#include <utility>

namespace bloomfront {
namespace {

// About one RocksDB block, so that a read decompresses little that it does not need.
constexpr std::size_t kBlockBytes = 4096;

Key block_key(const Lane::Place& place, std::uint32_t block) {
  return Key(Table::kBlock, {place.id, block});
}

}  // namespace

void Lane::push(std::string_view framed) {
  // Tails are most of a frontier's memory, and doubling would leave a third of it empty.
  if (const std::size_t needed = tail_.size() + framed.size(); needed > tail_.capacity()) {
    tail_.reserve(needed + needed / 4 + (tail_.empty() ? 0 : framed.size()));
  }
  tail_.insert(tail_.end(), framed.begin(), framed.end());
  ++size_;
}

std::string_view Lane::unread(const Place& place) {
  if (in_tail()) return std::string_view(tail_.data(), tail_.size()).substr(head_offset_);
  if (!head_) {
    if (!place.storage.get(block_key(place, head_block_), place.cache.scratch)) {
      throw std::runtime_error("the store is damaged: a block of a queue is missing");
    }
    cache_head(place, place.cache.scratch);
  }
  return std::string_view(head_.get(), head_size_).substr(head_offset_);
}

void Lane::cache_head(const Place& place, std::string_view block) {
  head_ = std::make_unique_for_overwrite<char[]>(block.size());
  head_size_ = static_cast<std::uint32_t>(block.copy(head_.get(), block.size()));
  place.cache.bytes += head_size_;
}

std::string_view Lane::front(const Place& place) { return Decoder(unread(place)).text(); }

void Lane::pop(const Place& place) {
  const std::string_view bytes = unread(place);
  Decoder in(bytes);
  in.text();
  --size_;
  head_offset_ += static_cast<std::uint32_t>(bytes.size() - in.rest().size());
  if (!in.done()) return;
  head_offset_ = 0;
  if (in_tail()) {
    tail_ = std::vector<char>();
  } else {
    ++head_block_;
    release_cache(place);
  }
}

void Lane::release_cache(const Place& place) {
  place.cache.bytes -= std::exchange(head_size_, 0);
  head_.reset();
}

void Lane::checkpoint(const Place& place, Encoder& out) {
  for (; first_block_ != head_block_; ++first_block_) {
    place.storage.erase(block_key(place, first_block_));
  }
  std::string_view rest(tail_.data(), tail_.size());
  // A lane that is being read would want its first block back at once.
  bool keep_first = in_tail() && head_offset_ > 0;
  if (in_tail()) rest.remove_prefix(std::exchange(head_offset_, 0));
  while (!rest.empty()) {
    Decoder items(rest);
    while (!items.done() && rest.size() - items.rest().size() < kBlockBytes) items.text();
    const std::string_view block = rest.substr(0, rest.size() - items.rest().size());
    place.storage.put(block_key(place, next_block_++), block);
    if (std::exchange(keep_first, false) && !place.cache.full()) cache_head(place, block);
    rest = items.rest();
  }
  tail_ = std::vector<char>();
  out.fields(size_, head_block_, next_block_, head_offset_);
}

void Lane::restore(Decoder& in) {
  size_ = in.number();
  first_block_ = head_block_ = in.number<std::uint32_t>();
  next_block_ = in.number<std::uint32_t>();
  head_offset_ = in.number<std::uint32_t>();
}

}  // namespace bloomfront
