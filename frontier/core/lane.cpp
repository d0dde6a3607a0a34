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
  tail_.insert(tail_.end(), framed.begin(), framed.end());
  ++size_;
}

std::string_view Lane::unread(const Place& place) {
  if (head_block_ == next_block_) {
    return std::string_view(tail_.data(), tail_.size()).substr(head_offset_);
  }
  if (!head_) {
    auto block = std::make_unique<std::string>();
    if (!place.storage.get(block_key(place, head_block_), *block)) {
      throw std::runtime_error("the store is damaged: a block of a queue is missing");
    }
    place.cached_bytes += block->size();
    head_ = std::move(block);
  }
  return std::string_view(*head_).substr(head_offset_);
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
  if (head_block_ == next_block_) {
    tail_ = std::vector<char>();
  } else {
    ++head_block_;
    release_cache(place);
  }
}

void Lane::release_cache(const Place& place) {
  if (head_) place.cached_bytes -= head_->size();
  head_.reset();
}

void Lane::checkpoint(const Place& place, Encoder& out) {
  for (; first_block_ != head_block_; ++first_block_) {
    place.storage.erase(block_key(place, first_block_));
  }
  std::string_view rest(tail_.data(), tail_.size());
  if (head_block_ == next_block_) rest.remove_prefix(std::exchange(head_offset_, 0));
  while (!rest.empty()) {
    Decoder items(rest);
    while (!items.done() && rest.size() - items.rest().size() < kBlockBytes) items.text();
    place.storage.put(block_key(place, next_block_++),
                      rest.substr(0, rest.size() - items.rest().size()));
    rest = items.rest();
  }
  tail_ = std::vector<char>();
  out.number(size_).number(head_block_).number(next_block_).number(head_offset_);
}

void Lane::restore(Decoder& in) {
  size_ = in.number();
  first_block_ = head_block_ = in.number<std::uint32_t>();
  next_block_ = in.number<std::uint32_t>();
  head_offset_ = in.number<std::uint32_t>();
}

}  // namespace bloomfront
