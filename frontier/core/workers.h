#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontier/core/lease_table.h"
#include "frontier/protocol/bloomfront.pb.h"

namespace bloomfront {

inline constexpr Millis kHeartbeat{1000};
// A worker gives its leases up well before the frontier hands them to another, so that two never
// fetch from one host at once.
inline constexpr Millis kWorkerGivesUp{8000};
inline constexpr Millis kWorkerIsLost{12000};

// The names of the workers that `crawl` starts begin with this.
inline constexpr std::string_view kLocalWorkerPrefix = "local-";

struct Outgoing {
  std::string peer;
  std::string bytes;
};

// One worker, from its Hello until it leaves or falls silent.
struct Session {
  std::uint64_t id = 0;
  std::string peer;
  std::string name;
  Instant heard{};
  Instant reconciled{};
  std::uint64_t last_request = 0;
  std::uint64_t reported = 0;
  std::uint32_t capacity = 0;
  bool solitary = false;  // It holds a URL that is suspected of killing workers, and no other.
  LeaseTable leases;

  std::uint64_t work_number = 1;          // Of the Work being filled.
  std::vector<std::uint64_t> unanswered;  // Exchanges to acknowledge.
  std::string granted;                    // That Work's leases, encoded.

  [[nodiscard]] bool has_room() const { return leases.size() < capacity && !solitary; }
};

// The sessions, their leases, and which of them gets the next.
class Workers {
 public:
  // `first_id` must differ between runs, so that a session of an earlier run is unknown.
  Workers(std::uint64_t first_id, std::uint64_t run);

  Session& open(std::string_view peer, std::string_view name, Instant now);
  [[nodiscard]] Session* find(std::uint64_t id);
  // Returns its leases, oldest first.
  std::vector<Lease> close(Session& session);
  [[nodiscard]] const std::vector<std::unique_ptr<Session>>& sessions() const { return sessions_; }

  // The next worker in rotation that has room, but never `reserved`.
  [[nodiscard]] Session* next_with_room(const Session* reserved);
  [[nodiscard]] Session* find_idle();
  // `last` where that costs no waiting and leaves the load even, and otherwise `next`.
  [[nodiscard]] Session& prefer(std::uint32_t last, Session& next, const Session* reserved);

  // Gives `message` its id, and adds it to the session's next Work.
  void grant(Session& session, Lease lease, wire::Lease& message);
  std::optional<Lease> release(Session& session, std::uint64_t lease_id);
  [[nodiscard]] std::uint64_t in_flight() const { return in_flight_; }
  [[nodiscard]] std::uint64_t pages_in_flight() const { return in_flight_ - errands_in_flight_; }

  // Appends the acknowledgements and leases that have gathered, and tells `dismissed` to exit.
  enum class Dismissed : std::uint8_t { kNone, kLocal, kAll };
  void send_work(Dismissed dismissed, std::vector<Outgoing>& out);

 private:
  std::vector<std::unique_ptr<Session>> sessions_;
  absl::flat_hash_map<std::uint32_t, Session*> by_short_id_;
  std::uint64_t next_session_;
  std::uint64_t next_lease_;
  std::size_t rotation_ = 0;
  std::uint64_t in_flight_ = 0;
  std::uint64_t errands_in_flight_ = 0;
};

}  // namespace bloomfront
