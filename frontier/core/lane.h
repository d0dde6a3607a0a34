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

// Memory for the tails of lanes that are checkpointed together. A growing buffer for each would
// cost an allocation for most URLs of a broad crawl, and leave a third of that memory unused.
class TailArena {
 public:
  [[nodiscard]] char* allocate(std::size_t bytes);
  void prefetch_free() const { prefetch(free_); }

 private:
  std::vector<std::unique_ptr<char[]>> chunks_;
  char* free_ = nullptr;
  std::size_t left_ = 0;
};

// A first-in, first-out queue of byte strings: numbered blocks on disk, then a tail in memory.
// Blocks are read by their exact key, because a seek slows down as deleted keys pile up.
class Lane {
 public:
  // What all lanes share: a count of the memory in their head blocks, and a buffer for one block.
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

  // `arena` must last until the next checkpoint.
  void push(std::string_view item, TailArena& arena);
  // These need size() > 0. The view lasts until the next call that changes the lane.
  [[nodiscard]] std::string_view front(const Place& place);
  void pop(const Place& place);
  void release_cache(const Place& place);
  // Whether front() would read a block, which a caller may read for it, with others.
  [[nodiscard]] bool head_is_on_disk() const { return !in_tail() && !head_; }
  [[nodiscard]] Key head_key(const Place& place) const;
  void cache_head(const Place& place, std::string_view block);

  void prefetch_front() const {
    const char* const item = in_tail() ? first_ : head_ ? head_.get() + head_offset_ : nullptr;
    if (item == nullptr) return;
    prefetch(item);
    prefetch(item + 48);
  }
  void prefetch_back() const { prefetch(last_); }

  // Moves the tail into blocks, erases the blocks that are used up, and writes the position.
  void checkpoint(const Place& place, Encoder& out);
  void restore(Decoder& in);

 private:
  [[nodiscard]] bool in_tail() const { return head_block_ == next_block_; }
  [[nodiscard]] std::string_view unread_in_head(const Place& place);

  std::uint64_t size_ = 0;
  std::uint32_t first_block_ = 0;  // The oldest still on disk.
  std::uint32_t head_block_ = 0;   // Equal to next_block_ when the head is in the tail.
  std::uint32_t next_block_ = 0;
  std::uint32_t head_offset_ = 0;
  std::uint32_t head_size_ = 0;
  bool popped_ = false;  // Since the last checkpoint.
  std::unique_ptr<char[]> head_;
  // The tail is a list, each of whose items follows a TailLink.
  char* first_ = nullptr;
  char* last_ = nullptr;
};

}  // namespace bloomfront
