#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "frontier/core/storage.h"

namespace bloomfront {

using ShardId = std::uint32_t;

// How many batches a shard has sent to each shard, and received from each.
struct ShardCounts {
  std::vector<std::uint64_t> sent;
  std::vector<std::uint64_t> received;
  bool operator==(const ShardCounts&) const = default;

  void encode(Encoder& out) const;
  void decode(Decoder& in);  // Keeps the number of shards.
};

// Links for other shards, stored in the batch that found them and numbered for each owner. They
// stay until the owner confirms them.
class Outbox {
 public:
  Outbox(ShardId shards, Storage& storage);

  void append(ShardId owner, std::string_view section);
  // True for the batch that comes next from `sender`. The caller then takes in its links.
  bool accept(ShardId sender, std::uint64_t number);
  void confirm(ShardId owner, std::uint64_t number);

  // Appends the batches after `after`, up to a size that NATS takes. Returns the last number.
  std::uint64_t read(ShardId owner, std::uint64_t after, Encoder& out);

  // Only these may be told to others: after a power cut, a later number would be used again.
  [[nodiscard]] const ShardCounts& durable() const { return durable_; }
  [[nodiscard]] bool all_durable() const { return !changed_ && unsynced_.empty(); }
  [[nodiscard]] std::uint64_t confirmed(ShardId owner) const { return confirmed_[owner]; }
  [[nodiscard]] std::uint64_t waiting() const;

  void end_batch();
  void synced(std::uint64_t batch);

 private:
  void seal(ShardId owner);

  Storage& storage_;
  ShardCounts counts_;
  ShardCounts durable_;
  std::vector<std::uint64_t> confirmed_;
  std::vector<std::string> open_;
  std::deque<std::pair<std::uint64_t, ShardCounts>> unsynced_;
  bool changed_ = true;  // So that the start of the run is synced before anything is told.
  bool confirmed_more_ = false;
};

}  // namespace bloomfront
