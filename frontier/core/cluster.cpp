#include "frontier/core/cluster.h"

#include <utility>

#include "filter/bloom/fingerprint.h"
#include "frontier/core/politeness.h"

namespace bloomfront {
namespace {

constexpr Millis kNoteInterval{1000};
constexpr Millis kResendAfter{3000};
constexpr Millis kShardIsSilent{5000};
// Bounds what NATS holds for a shard that is down. The rest waits in the outbox.
constexpr std::size_t kMessagesOnTheWay = 32;

}  // namespace

Cluster::Cluster(const Settings& settings, std::uint64_t run, Storage& storage)
    : storage_(storage),
      group_(settings.politeness.group),
      self_(settings.cluster.shard.value()),
      run_(run),
      outbox_(settings.cluster.shards.value(), storage),
      peers_(*settings.cluster.shards),
      poll_(self_ == 0 ? run << 32 : 0) {
  if (std::string record; storage_.get(meta_key(Meta::kCluster), record)) {
    joined_ = true;
    ended_run_ = Decoder(record).number();
  }
}

void Cluster::store() {
  std::string record;
  Encoder(record).number(ended_run_);
  storage_.put(meta_key(Meta::kCluster), record);
}

void Cluster::join() {
  joined_ = true;
  store();
}

ShardId Cluster::owner(std::string_view host) const {
  return static_cast<ShardId>(fingerprint_of(group_name(host, group_), 0).high % shards());
}

void Cluster::encode(const State& state, Encoder& out) {
  state.counts.encode(out.number(state.run).number(state.idle ? 1 : 0));
}

Cluster::State Cluster::decode(Decoder& in) const {
  State state{in.number(), in.number() != 0, outbox_.durable()};
  state.counts.decode(in);
  return state;
}

void Cluster::receive(const ShardMessage& message, Instant now, const TakeLinks& take_links) {
  Decoder in(message.bytes);
  if (message.kind == ShardMessage::Kind::kVerdict) {
    for (ShardId shard = 0; shard <= self_; ++shard) verdict_ = decode(in);
    return;
  }
  const auto sender = in.number<ShardId>();
  if (sender >= shards() || sender == self_) return;
  if (message.kind == ShardMessage::Kind::kNote) return receive_note(sender, in, now);
  while (!in.done()) {
    const std::uint64_t number = in.number();
    const std::string_view batch = in.text();
    if (outbox_.accept(sender, number)) take_links(batch);
  }
}

void Cluster::receive_note(ShardId sender, Decoder& in, Instant now) {
  Peer& peer = peers_[sender];
  peer.heard = now;
  const std::uint64_t poll = in.number();
  State state = decode(in);

  const std::uint64_t received = state.counts.received[self_];
  if (received > outbox_.confirmed(sender)) peer.progress = now;
  outbox_.confirm(sender, received);
  while (!peer.unconfirmed.empty() && peer.unconfirmed.front() <= received) {
    peer.unconfirmed.pop_front();
  }
  // Only a shard that is up gets a second copy, so copies do not pile up for one that is down.
  if (now - peer.progress >= kResendAfter) peer.unconfirmed.clear();

  if (sender == 0) poll_ = poll;
  if (self_ == 0 && poll == poll_) peer.answer = std::move(state);
}

void Cluster::send_links(ShardId to, Instant now, std::vector<ShardMessage>& out) {
  Peer& peer = peers_[to];
  while (peer.unconfirmed.size() < kMessagesOnTheWay) {
    const std::uint64_t after =
        peer.unconfirmed.empty() ? outbox_.confirmed(to) : peer.unconfirmed.back();
    if (after >= outbox_.durable().sent[to]) return;
    if (peer.unconfirmed.empty()) peer.progress = now;
    Encoder bytes(out.emplace_back(ShardMessage{ShardMessage::Kind::kLinks, to}).bytes);
    peer.unconfirmed.push_back(outbox_.read(to, after, bytes.number(self_)));
  }
}

// Two waves of answers, the second asked for after the first was complete. If both find everyone
// idle with the same balanced counts, there was a moment between them with nothing left to do.
void Cluster::poll(const State& own, bool repeat, std::vector<ShardMessage>& out) {
  peers_[0].answer = own;
  std::vector<State> wave;
  for (const Peer& peer : peers_) {
    if (!peer.answer || !peer.answer->idle) return;
    wave.push_back(*peer.answer);
  }
  for (ShardId from = 0; from < shards(); ++from) {
    for (ShardId to = 0; to < shards(); ++to) {
      if (wave[from].counts.sent[to] != wave[to].counts.received[from]) return;
    }
  }
  if (wave != last_wave_) {
    last_wave_ = std::move(wave);
    announced_ = false;
    ++poll_;
    for (Peer& peer : peers_) peer.answer.reset();
  } else if (!std::exchange(announced_, true) || repeat) {
    Encoder bytes(out.emplace_back(ShardMessage{ShardMessage::Kind::kVerdict}).bytes);
    for (const State& state : wave) encode(state, bytes);
  }
}

void Cluster::advance(bool idle, Instant now, std::vector<ShardMessage>& out) {
  const bool periodic = now >= next_notes_;
  if (periodic) next_notes_ = now + kNoteInterval;
  if (!joined_) return;
  const State own{run_, idle && outbox_.all_durable(), outbox_.durable()};

  // A verdict on an earlier run counts if this shard died before it could act on it.
  if (verdict_ && verdict_->run > ended_run_ && own.idle && verdict_->counts == own.counts) {
    for (ShardId shard = 0; shard < shards(); ++shard)
      outbox_.confirm(shard, own.counts.sent[shard]);
    ended_run_ = run_;
    return store();
  }
  if (self_ == 0 && own.idle) poll(own, periodic, out);

  const bool news = poll_ != told_poll_ || own.idle != told_idle_;
  told_poll_ = poll_;
  told_idle_ = own.idle;
  for (ShardId to = 0; to < shards(); ++to) {
    if (to == self_) continue;
    send_links(to, now, out);
    const std::uint64_t received = own.counts.received[to];
    const bool to_confirm = std::exchange(peers_[to].told_received, received) != received;
    if (!periodic && !to_confirm && !(news && (self_ == 0 || to == 0))) continue;
    Encoder bytes(out.emplace_back(ShardMessage{ShardMessage::Kind::kNote, to}).bytes);
    encode(own, bytes.number(self_).number(poll_));
  }
}

std::vector<ShardId> Cluster::silent(Instant now) const {
  std::vector<ShardId> shards;
  for (ShardId shard = 0; shard < peers_.size(); ++shard) {
    if (shard != self_ && now - peers_[shard].heard > kShardIsSilent) shards.push_back(shard);
  }
  return shards;
}

}  // namespace bloomfront
