#include "frontier/core/lane.h"

#include <algorithm>
#include <utility>

namespace bloomfront {
namespace {

// About one RocksDB block, so that a read decompresses little that it does not need.
constexpr std::size_t kBlockBytes = 4096;
constexpr std::size_t kArenaChunkBytes = 2040;

struct [[gnu::packed, gnu::may_alias]] TailLink {
  char* next;
  std::uint32_t size;
};

TailLink& link_at(char* node) { return *reinterpret_cast<TailLink*>(node); }
std::string_view item_at(char* node) { return {node + sizeof(TailLink), link_at(node).size}; }

// The number comes first: hosts take turns, so their blocks of one number are written and read at
// about the same time, and compactions leave older numbers alone.
Key block_key(const Lane::Place& place, std::uint32_t block) {
  return Key(Table::kBlock, {block, place.id});
}

}  // namespace

char* TailArena::allocate(std::size_t bytes) {
  if (bytes > left_) {
    left_ = std::max(bytes, kArenaChunkBytes);
    free_ = chunks_.emplace_back(std::make_unique_for_overwrite<char[]>(left_)).get();
  }
  left_ -= bytes;
  return std::exchange(free_, free_ + bytes);
}

void Lane::push(std::string_view item, TailArena& arena) {
  char* const node = arena.allocate(sizeof(TailLink) + item.size());
  link_at(node) = {nullptr, static_cast<std::uint32_t>(item.size())};
  item.copy(node + sizeof(TailLink), item.size());
  if (first_ == nullptr) {
    first_ = node;
  } else {
    link_at(last_).next = node;
  }
  last_ = node;
  ++size_;
}

Key Lane::head_key(const Place& place) const { return block_key(place, head_block_); }

std::string_view Lane::unread_in_head(const Place& place) {
  if (!head_) {
    if (!place.storage.get(head_key(place), place.cache.scratch)) {
      throw std::runtime_error("the store is damaged: a block of a queue is missing");
    }
    cache_head(place, place.cache.scratch);
  }
  return std::string_view(head_.get(), head_size_).substr(head_offset_);
}

void Lane::cache_head(const Place& place, std::string_view block) {
  release_cache(place);
  head_ = std::make_unique_for_overwrite<char[]>(block.size());
  head_size_ = static_cast<std::uint32_t>(block.copy(head_.get(), block.size()));
  place.cache.bytes += head_size_;
}

std::string_view Lane::front(const Place& place) {
  return in_tail() ? item_at(first_) : Decoder(unread_in_head(place)).text();
}

void Lane::pop(const Place& place) {
  --size_;
  popped_ = true;
  if (in_tail()) {
    first_ = link_at(first_).next;
    return;
  }
  Decoder in(unread_in_head(place));
  in.text();
  head_offset_ = static_cast<std::uint32_t>(head_size_ - in.rest().size());
  if (!in.done()) return;
  head_offset_ = 0;
  ++head_block_;
  release_cache(place);
}

void Lane::release_cache(const Place& place) {
  place.cache.bytes -= std::exchange(head_size_, 0);
  head_.reset();
}

void Lane::checkpoint(const Place& place, Encoder& out) {
  for (; first_block_ != head_block_; ++first_block_) {
    place.storage.erase(block_key(place, first_block_));
  }
  std::string& block = place.cache.scratch;
  while (first_ != nullptr) {
    block.clear();
    for (; first_ != nullptr && block.size() < kBlockBytes; first_ = link_at(first_).next) {
      Encoder(block).fields(item_at(first_));
    }
    // A lane that is being read would want its first block back at once.
    if (in_tail() && popped_ && !place.cache.full()) cache_head(place, block);
    place.storage.put(block_key(place, next_block_++), block);
  }
  last_ = nullptr;
  popped_ = false;
  out.fields(size_, head_block_, next_block_, head_offset_);
}

void Lane::restore(Decoder& in) {
  size_ = in.number();
  first_block_ = head_block_ = in.number<std::uint32_t>();
  next_block_ = in.number<std::uint32_t>();
  head_offset_ = in.number<std::uint32_t>();
}

}  // namespace bloomfront
