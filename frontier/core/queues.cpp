#include "frontier/core/queues.h"

#include <algorithm>
#include <utility>

namespace bloomfront {
namespace {

constexpr std::size_t kMaxSpareLists = 16'384;
constexpr std::size_t kMaxSpareEntryBytes = 512;

// Calls `write` with the stored fields.
template <typename Write>
void encode_facts(const OriginFacts& facts, const Write& write) {
  write(facts.not_before.time_since_epoch().count(), facts.robots_time.time_since_epoch().count(),
        facts.crawl_delay_ms, (facts.answered ? 1U : 0U) | (facts.has_robots ? 2U : 0U));
}

OriginFacts decode_facts(Decoder& in) {
  OriginFacts facts{in.time(), in.time(), in.number<std::uint32_t>()};
  const auto flags = in.number<unsigned>();
  facts.answered = (flags & 1U) != 0;
  facts.has_robots = (flags & 2U) != 0;
  return facts;
}

void decode_attempts(Decoder& in, Taken& taken) {
  taken.failures = in.number<std::uint16_t>();
  taken.crashes = in.number<std::uint8_t>();
}

}  // namespace

Queues::Queues(Storage& storage, const Limits& limits) : storage_(storage), limits_(limits) {
  storage_.scan(Table::kPage, [&](std::string_view key, std::string_view record) {
    restore(Key::part(key, 0), record);
    return true;
  });
  storage_.read_log([&](std::uint64_t batch, std::string_view record) { replay(batch, record); });
  index_.reserve(origin_count_);
  for (OriginId id = 0; id < origin_count_; ++id) index_.add(OriginIndex::hash(at(id).name), id);

  // The sweep goes on from the page that holds the log back.
  for (std::size_t number = 0; number < pages_.size(); ++number) {
    Page& page = *pages_[number];
    if (page.log_bytes == 0) page.clean_through = storage_.batch() - 1;
    if (page.clean_through < pages_[hand_]->clean_through) hand_ = number;
  }
}

std::optional<OriginId> Queues::find(std::string_view name) const {
  return index_.find(OriginIndex::hash(name),
                     [&](OriginId id) { return (*this)[id].name == name; });
}

OriginId Queues::find_or_add(std::string_view name) {
  if (const auto found = find(name)) return *found;
  const OriginId id = origin_count_;
  if (id % kPageOrigins == 0) {
    page_of(id).clean_through = storage_.batch() - 1;
    page_of(id).swept_at = logged_bytes_;
  }
  change(Op::kAdd, id, name);
  index_.add(OriginIndex::hash(name), id);
  return id;
}

void Queues::push(OriginId id, LaneId lane, const Entry& entry) {
  scratch_.clear();
  entry.encode(scratch_);
  change(Op::kPush, id, lane, scratch_);
}

void Queues::load_fronts(std::span<const OriginId> ids) {
  if (cache_.full()) return;
  std::vector<OriginId> wanted;
  std::vector<Key> keys;
  for (const OriginId id : ids) {
    if (!at(id).ordinary.head_is_on_disk()) continue;
    wanted.push_back(id);
    keys.push_back(at(id).ordinary.head_key(place(id, 0)));
  }
  storage_.get_many(keys, [&](std::size_t i, std::string_view block) {
    at(wanted[i]).ordinary.cache_head(place(wanted[i], 0), block);
  });
}

Entry Queues::front(OriginId id, LaneId lane) {
  return Entry::decode(lane_of(id, lane).front(place(id, lane)));
}

Taken& Queues::take(OriginId id, LaneId lane) {
  change(Op::kTake, id, lane);
  return at(id).taken.back();
}

Taken& Queues::taken(OriginId id, Ticket ticket) {
  auto& all = at(id).taken;
  const auto found = std::lower_bound(all.begin(), all.end(), ticket,
                                      [](const Taken& a, Ticket b) { return a.ticket < b; });
  if (found == all.end() || found->ticket != ticket) {
    throw std::runtime_error("the store is damaged: its log names an entry that is not queued");
  }
  return *found;
}

void Queues::note_attempts(OriginId id, const Taken& taken) {
  change(Op::kAttempts, id, taken.ticket, taken.failures, taken.crashes);
}

void Queues::finish(OriginId id, Ticket ticket, bool counts_as_page) {
  change(Op::kFinish, id, ticket, counts_as_page);
}

void Queues::set_facts(OriginId id, const OriginFacts& facts) {
  encode_facts(facts, [&](auto... fields) { change(Op::kFacts, id, fields...); });
}

Queues::Page& Queues::page_of(OriginId id) {
  while (pages_.size() <= id / kPageOrigins) pages_.push_back(std::make_unique<Page>());
  return *pages_[id / kPageOrigins];
}

Lane& Queues::lane_of(OriginId id, LaneId lane) {
  Origin& origin = at(id);
  if (lane == 0) return origin.ordinary;
  if (!origin.urgent) origin.urgent = std::make_unique<decltype(origin.urgent)::element_type>();
  return (*origin.urgent)[lane];
}

Lane::Place Queues::place(OriginId id, LaneId lane) {
  return {storage_, std::uint64_t{id} << 8 | lane, cache_};
}

void Queues::name_origin(OriginId id, std::string_view name) {
  auto* const copy = static_cast<char*>(names_.allocate(name.size(), 1));
  name.copy(copy, name.size());
  at(id).name = {copy, name.size()};
  origin_count_ = std::max(origin_count_, id + 1);
}

template <typename... Fields>
void Queues::change(Op op, OriginId id, const Fields&... fields) {
  const std::size_t begin = log_.size();
  Encoder(log_).fields(std::uint64_t{id} << 3 | static_cast<unsigned>(op), fields...);
  Decoder in(std::string_view(log_).substr(begin));
  in.number();
  apply(op, id, in);

  std::size_t& logged = pages_[id / kPageOrigins]->log_bytes;
  logged += log_.size() - begin;
  if (logged >= limits_.page_bytes &&
      (overfull_pages_.empty() || overfull_pages_.back() != id / kPageOrigins)) {
    overfull_pages_.push_back(id / kPageOrigins);
  }
}

void Queues::apply(Op op, OriginId id, Decoder& in) {
  Origin& origin = at(id);
  switch (op) {
    case Op::kAdd:
      name_origin(id, in.text());
      break;
    case Op::kPush: {
      Lane& lane = lane_of(id, in.number<LaneId>());
      lane.push(in.text(), pages_[id / kPageOrigins]->tails);
      ++untaken_;
      break;
    }
    case Op::kTake:
      apply_take(id, in.number<LaneId>());
      break;
    case Op::kAttempts:
      decode_attempts(in, taken(id, in.number<Ticket>()));
      break;
    case Op::kFinish:
      apply_finish(id, in.number<Ticket>());
      origin.pages += in.number();
      break;
    case Op::kFacts:
      origin.facts = decode_facts(in);
      break;
  }
}

void Queues::apply_take(OriginId id, LaneId lane_id) {
  Origin& origin = at(id);
  Lane& lane = lane_of(id, lane_id);
  const Lane::Place where = place(id, lane_id);
  const std::string_view entry = lane.front(where);
  const Ticket ticket = origin.taken.empty() ? 0 : origin.taken.back().ticket + 1;
  if (origin.taken.empty() && !spare_.empty()) {
    origin.taken = std::move(spare_.back());
    spare_.pop_back();
    if (const std::size_t left = spare_.size();
        left % kPrefetchBurst == 0 && left >= 2 * kPrefetchBurst) {
      for (std::size_t i = left - kPrefetchBurst; i < left; ++i) {
        prefetch(spare_[i - kPrefetchBurst].data());
        prefetch(spare_[i].front().entry.data());
      }
    }
    Taken& reused = origin.taken.front();
    reused = {std::move(reused.entry.assign(entry)), ticket};
  } else {
    origin.taken.push_back({std::string(entry), ticket});
  }
  lane.pop(where);
  if (cache_.full()) lane.release_cache(where);
  lane.prefetch_front();  // The visit will want it soon.
  ++origin.turns;
  --untaken_;
  ++taken_;
}

void Queues::apply_finish(OriginId id, Ticket ticket) {
  std::vector<Taken>& all = at(id).taken;
  const Taken& finished = taken(id, ticket);
  if (all.size() > 1) {
    all.erase(all.begin() + (&finished - all.data()));
  } else if (spare_.size() < kMaxSpareLists && finished.entry.capacity() <= kMaxSpareEntryBytes) {
    spare_.push_back(std::exchange(all, {}));
  } else {
    all = std::vector<Taken>();
  }
  --taken_;
}

void Queues::skip(Op op, Decoder& in) {
  struct Shape {
    int numbers;
    bool text;
  };
  constexpr std::array<Shape, 6> kShapes{
      {{0, true}, {1, true}, {1, false}, {3, false}, {2, false}, {4, false}}};
  const Shape shape = kShapes.at(static_cast<std::size_t>(op));
  for (int i = 0; i < shape.numbers; ++i) in.number();
  if (shape.text) in.text();
}

void Queues::replay(std::uint64_t batch, std::string_view record) {
  for (Decoder in(record); !in.done();) {
    const std::size_t left = in.rest().size();
    const std::uint64_t header = in.number();
    const auto op = static_cast<Op>(header & 7);
    const auto id = static_cast<OriginId>(header >> 3);
    Page& page = page_of(id);
    if (batch <= page.clean_through) {
      skip(op, in);
      continue;
    }
    if (page.log_bytes == 0) page.clean_through = batch - 1;
    apply(op, id, in);
    page.log_bytes += left - in.rest().size();
    unsaved_bytes_ += left - in.rest().size();
  }
  logged_bytes_ += record.size();
}

void Queues::end_batch() {
  if (log_.empty()) return;
  storage_.log(log_);
  logged_bytes_ += log_.size();
  unsaved_bytes_ += log_.size();
  const std::size_t sweep_bytes =
      std::min(limits_.sweep_bytes + limits_.sweep_bytes_per_origin * origin_count_,
               limits_.max_sweep_bytes);
  // The hand rests while it may, since a later checkpoint makes fewer blocks, and then catches up.
  if (unsaved_bytes_ > sweep_bytes / 2 || logged_bytes_ - pages_[hand_]->swept_at > sweep_bytes) {
    const auto page_count = static_cast<double>(pages_.size());
    const double share = 2 * static_cast<double>(log_.size()) / static_cast<double>(sweep_bytes);
    pages_owed_ = std::min(pages_owed_ + share * page_count, page_count);
  }
  log_.clear();

  if (pages_owed_ < 1 && overfull_pages_.empty()) return;
  for (const std::size_t number : overfull_pages_) checkpoint(number);
  overfull_pages_.clear();
  for (; pages_owed_ >= 1; --pages_owed_) {
    checkpoint(hand_);
    pages_[hand_]->swept_at = logged_bytes_;
    hand_ = (hand_ + 1) % pages_.size();
    ++pages_since_trim_;
  }
  // Finding the oldest page reads them all, so it is done a few times a sweep.
  if (pages_since_trim_ < pages_.size() / 16) return;
  pages_since_trim_ = 0;
  std::uint64_t clean_through = storage_.batch();
  for (const auto& page : pages_) clean_through = std::min(clean_through, page->clean_through);
  storage_.keep_log_from(clean_through + 1);
}

void Queues::checkpoint(std::size_t page_number) {
  Page& page = *pages_[page_number];
  page.clean_through = storage_.batch();
  if (page.log_bytes == 0) return;
  unsaved_bytes_ -= std::exchange(page.log_bytes, 0);

  scratch_.clear();
  Encoder out(scratch_);
  out.number(page.clean_through);
  const auto first = static_cast<OriginId>(page_number * kPageOrigins);
  for (OriginId id = first; id < std::min(first + kPageOrigins, origin_count_); ++id) {
    Origin& origin = at(id);
    const std::uint64_t pages = origin.pages;
    encode_facts(origin.facts, [&](auto... facts) { out.fields(origin.name, pages, facts...); });
    origin.ordinary.checkpoint(place(id, 0), out);
    out.number(origin.urgent ? origin.urgent->size() : 0);
    if (origin.urgent) {
      for (auto& [lane_id, lane] : *origin.urgent) {
        lane.checkpoint(place(id, lane_id), out.number(lane_id));
      }
    }
    out.number(origin.taken.size());
    for (const Taken& taken : origin.taken) {
      out.fields(taken.entry, taken.ticket, taken.failures, taken.crashes);
    }
  }
  page.tails = {};
  storage_.put(Key(Table::kPage, {page_number}), scratch_);
}

void Queues::restore(std::size_t page_number, std::string_view record) {
  Decoder in(record);
  auto id = static_cast<OriginId>(page_number * kPageOrigins);
  page_of(id).clean_through = in.number();
  for (; !in.done(); ++id) {
    name_origin(id, in.text());
    Origin& origin = at(id);
    origin.pages = in.number();
    origin.facts = decode_facts(in);
    origin.ordinary.restore(in);
    for (auto lanes = in.number(); lanes > 0; --lanes) lane_of(id, in.number<LaneId>()).restore(in);
    origin.taken.resize(in.number());
    for (Taken& taken : origin.taken) {
      taken.entry = in.text();
      taken.ticket = in.number<Ticket>();
      decode_attempts(in, taken);
    }
    untaken_ += origin.untaken();
    taken_ += origin.taken.size();
  }
}

}  // namespace bloomfront
