#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/core/codec.h"
#include "frontier/core/prefetch.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// A first-in, first-out queue of byte strings: numbered blocks on disk, then a tail in memory.
// Blocks are read by their exact key, because a seek slows down as deleted keys pile up.
class Lane {
 public:
  // What all lanes share: a count of the memory in their head blocks, and a buffer for reading.
  struct Cache {
    std::size_t limit = 0;
    std::size_t bytes = 0;
    std::string scratch = {};
    [[nodiscard]] bool full() const { return bytes > limit; }
  };
  // Where a lane's blocks are.
  struct Place {
    Storage& storage;
    std::uint64_t id;
    Cache& cache;
  };

  [[nodiscard]] std::uint64_t size() const { return size_; }

  // `framed` is an item behind its length, as Encoder::text writes it.
  void push(std::string_view framed);
  // These need size() > 0. The view lasts until the next call that changes the lane.
  [[nodiscard]] std::string_view front(const Place& place);
  void pop(const Place& place);
  void release_cache(const Place& place);
  void prefetch_front() const {
    const char* const block = in_tail() ? tail_.data() : head_.get();
    if (block == nullptr) return;
    prefetch(block + head_offset_);
    prefetch(block + head_offset_ + 48);
  }
  void prefetch_back() const { prefetch(tail_.data() + tail_.size()); }

  // Moves the tail into blocks, erases the blocks that are used up, and writes the position.
  void checkpoint(const Place& place, Encoder& out);
  void restore(Decoder& in);

 private:
  [[nodiscard]] bool in_tail() const { return head_block_ == next_block_; }
  [[nodiscard]] std::string_view unread(const Place& place);
  void cache_head(const Place& place, std::string_view block);

  std::uint64_t size_ = 0;
  std::uint32_t first_block_ = 0;  // The oldest still on disk.
  std::uint32_t head_block_ = 0;   // Equal to next_block_ when the head is in the tail.
  std::uint32_t next_block_ = 0;
  std::uint32_t head_offset_ = 0;
  std::uint32_t head_size_ = 0;
  std::unique_ptr<char[]> head_;
  std::vector<char> tail_;
};

}  // namespace bloomfront
