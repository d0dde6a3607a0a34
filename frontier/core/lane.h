#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontier/core/codec.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// A first-in, first-out queue of byte strings: numbered blocks on disk, then a tail in memory.
// Blocks are read by their exact key, because a seek slows down as deleted keys pile up.
class Lane {
 public:
  // Where a lane's blocks are, and the memory that all lanes spend on the blocks they have read.
  struct Place {
    Storage& storage;
    std::uint64_t id;
    std::size_t& cached_bytes;
  };

  [[nodiscard]] std::uint64_t size() const { return size_; }

  // `framed` is an item behind its length, as Encoder::text writes it.
  void push(std::string_view framed);
  // These need size() > 0. The view lasts until the next call that changes the lane.
  [[nodiscard]] std::string_view front(const Place& place);
  void pop(const Place& place);
  void release_cache(const Place& place);

  // Moves the tail into blocks, erases the blocks that are used up, and writes the position.
  void checkpoint(const Place& place, Encoder& out);
  void restore(Decoder& in);

 private:
  [[nodiscard]] std::string_view unread(const Place& place);

  std::uint64_t size_ = 0;
  std::uint32_t first_block_ = 0;  // The oldest still on disk.
  std::uint32_t head_block_ = 0;   // Equal to next_block_ when the head is in the tail.
  std::uint32_t next_block_ = 0;
  std::uint32_t head_offset_ = 0;
  std::unique_ptr<std::string> head_;
  std::vector<char> tail_;
};

}  // namespace bloomfront
