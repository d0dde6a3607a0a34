#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontier/core/origin.h"
#include "frontier/core/origin_index.h"
#include "frontier/core/storage.h"

namespace bloomfront {

// Every origin's queue, durably. A change is made in memory and appended to the batch's redo log,
// which costs RocksDB one key however many origins it touches. A hand sweeps over pages of
// origins and checkpoints them at the pace at which the log grows. That bounds the log, the tails
// held in memory and the time to restart.
class Queues {
 public:
  struct Limits {
    // One sweep takes this much log. More for each origin keeps blocks from getting tiny.
    std::size_t sweep_bytes = std::size_t{8} << 20;
    std::size_t sweep_bytes_per_origin = 512;
    std::size_t max_sweep_bytes = std::size_t{96} << 20;
    std::size_t page_bytes = std::size_t{2} << 20;  // A page with more log does not wait.
    std::size_t cached_bytes = std::size_t{64} << 20;
  };

  // Loads the checkpoints and replays the log.
  Queues(Storage& storage, const Limits& limits);
  Queues(const Queues&) = delete;
  Queues& operator=(const Queues&) = delete;

  [[nodiscard]] OriginId origin_count() const { return origin_count_; }
  [[nodiscard]] std::uint64_t untaken() const { return untaken_; }
  [[nodiscard]] std::uint64_t taken() const { return taken_; }
  [[nodiscard]] const Origin& operator[](OriginId id) const {
    return pages_[id / kPageOrigins]->origins[id % kPageOrigins];
  }
  [[nodiscard]] std::optional<OriginId> find(std::string_view name) const;
  OriginId find_or_add(std::string_view name);
  void prefetch_page(OriginId id) const { prefetch(pages_[id / kPageOrigins].get()); }
  void prefetch_tails(OriginId id) const { pages_[id / kPageOrigins]->tails.prefetch_free(); }
  [[nodiscard]] const OriginIndex& index() const { return index_; }

  void push(OriginId id, LaneId lane, const Entry& entry);
  // Reads at once what front() would read for each of their ordinary lanes, if there is room.
  void load_fronts(std::span<const OriginId> ids);
  // The entry that take() would give. It lasts until the origin next changes.
  [[nodiscard]] Entry front(OriginId id, LaneId lane);
  // The results last until the origin's next take() or finish().
  Taken& take(OriginId id, LaneId lane);
  [[nodiscard]] Taken& taken(OriginId id, Ticket ticket);
  // Stores the failures and crashes that the caller has counted in `taken`.
  void note_attempts(OriginId id, const Taken& taken);
  void finish(OriginId id, Ticket ticket, bool counts_as_page);
  void set_facts(OriginId id, const OriginFacts& facts);

  // Writes this batch's log and checkpoints. The batch must commit before the next call.
  void end_batch();

 private:
  static constexpr OriginId kPageOrigins = 64;
  enum class Op : std::uint8_t { kAdd, kPush, kTake, kAttempts, kFinish, kFacts };

  struct Page {
    TailArena tails;
    std::size_t log_bytes = 0;        // Logged since its checkpoint.
    std::uint64_t clean_through = 0;  // The checkpoint holds every change up to this batch.
    std::uint64_t swept_at = 0;       // `logged_bytes_` when the hand last passed.
    std::array<Origin, kPageOrigins> origins;
  };

  Origin& at(OriginId id) { return pages_[id / kPageOrigins]->origins[id % kPageOrigins]; }
  Page& page_of(OriginId id);
  Lane& lane_of(OriginId id, LaneId lane);
  Lane::Place place(OriginId id, LaneId lane);
  void name_origin(OriginId id, std::string_view name);

  // A change is logged first and then applied from the log, so a replay cannot differ from it.
  template <typename... Fields>
  void change(Op op, OriginId id, const Fields&... fields);
  void apply(Op op, OriginId id, Decoder& in);
  void apply_take(OriginId id, LaneId lane_id);
  void apply_finish(OriginId id, Ticket ticket);
  static void skip(Op op, Decoder& in);
  void replay(std::uint64_t batch, std::string_view record);

  void checkpoint(std::size_t page_number);
  void restore(std::size_t page_number, std::string_view record);

  Storage& storage_;
  Limits limits_;
  std::vector<std::unique_ptr<Page>> pages_;
  std::pmr::monotonic_buffer_resource names_;
  OriginIndex index_;
  OriginId origin_count_ = 0;
  std::uint64_t untaken_ = 0;
  std::uint64_t taken_ = 0;
  Lane::Cache cache_{limits_.cached_bytes};
  // Lists of one finished entry, whose memory the next take() reuses.
  std::vector<std::vector<Taken>> spare_;

  std::string log_;
  std::string scratch_;
  std::vector<std::size_t> overfull_pages_;
  std::uint64_t logged_bytes_ = 0;
  std::size_t unsaved_bytes_ = 0;  // The sum of all pages' `log_bytes`.
  std::size_t hand_ = 0;
  std::size_t pages_since_trim_ = 0;
  double pages_owed_ = 0;
};

}  // namespace bloomfront
