#pragma once

#include <deque>
#include <optional>
#include <string>

#include "frontier/core/crawl_state.h"

namespace bloomfront {

// Turns the origins whose turn has come into leases for the workers that have room.
class Dispatcher {
 public:
  explicit Dispatcher(CrawlState& crawl) : crawl_(crawl) {}

  // Does a bounded amount of work.
  void dispatch();
  // When dispatch() has more to do, if no message comes first.
  [[nodiscard]] std::optional<Instant> next_due() const;
  [[nodiscard]] bool idle() const { return crawl_.politeness.idle() && suspects_.empty(); }

 private:
  // A retry that is due, or the front of a lane.
  struct Choice {
    Taken* retry = nullptr;
    LaneId lane = 0;
    Entry entry;
  };

  void prepare_visits();
  void serve(OriginId id, Session& session);
  bool send_errand(OriginId id, Session& session);
  [[nodiscard]] std::optional<Choice> choose(OriginId id);
  [[nodiscard]] LaneId choose_lane(const Origin& origin) const;
  [[nodiscard]] std::optional<Ending> out_of_scope(OriginId id, const Entry& entry);
  void drop(OriginId id, const Choice& choice, const Ending& ending);
  void send_page(OriginId id, const Choice& choice, Session& next);
  // Completes `message_` and sends it.
  void send(OriginId id, Lease lease, Session& session);
  void make_room_for_suspects();

  CrawlState& crawl_;
  std::size_t budget_ = 0;
  std::size_t line_steps_ = 0;
  // Origins whose next URL may have killed a worker, and so waits for one that holds nothing else.
  std::deque<OriginId> suspects_;
  Session* reserved_ = nullptr;  // Gets no leases until it is idle. Chosen anew at each dispatch.
  wire::Lease message_;
  std::string url_;
  std::string scratch_;
  std::string reason_;
};

}  // namespace bloomfront
