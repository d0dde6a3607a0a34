#include "frontier/core/workers.h"

#include <algorithm>

#include "frontier/core/codec.h"

namespace bloomfront {
namespace {

std::uint32_t short_id(std::uint64_t id) { return static_cast<std::uint32_t>(id); }

// The tag and length of an embedded protobuf message, whose bytes must follow.
void start_field(std::string& out, unsigned field_number, std::size_t size) {
  constexpr unsigned kLengthDelimited = 2;
  Encoder(out).fields(field_number << 3 | kLengthDelimited, size);
}

}  // namespace

Workers::Workers(std::uint64_t first_id, std::uint64_t run)
    : next_session_(first_id), next_lease_(run << 36) {}

Session& Workers::open(std::string_view peer, std::string_view name, Instant now) {
  Session& session = *sessions_.emplace_back(std::make_unique<Session>());
  session.id = ++next_session_;
  session.peer = peer;
  session.name = name;
  session.heard = session.reconciled = now;
  by_short_id_[short_id(session.id)] = &session;
  return session;
}

Session* Workers::find(std::uint64_t id) {
  const auto found = by_short_id_.find(short_id(id));
  return found != by_short_id_.end() && found->second->id == id ? found->second : nullptr;
}

std::vector<Lease> Workers::close(Session& session) {
  const std::vector<std::uint64_t> ids = session.leases.ids([](const Lease&) { return true; });
  std::vector<Lease> leases;
  leases.reserve(ids.size());
  for (const std::uint64_t id : ids) leases.push_back(release(session, id).value());
  by_short_id_.erase(short_id(session.id));
  std::erase_if(sessions_, [&](const auto& other) { return other.get() == &session; });
  return leases;
}

Session* Workers::find_idle() {
  for (const auto& session : sessions_) {
    if (session->has_room() && session->leases.empty()) return session.get();
  }
  return nullptr;
}

Session* Workers::next_with_room(const Session* reserved) {
  for (std::size_t tried = 0; tried < sessions_.size(); ++tried) {
    if (++rotation_ >= sessions_.size()) rotation_ = 0;
    Session& session = *sessions_[rotation_];
    if (session.has_room() && &session != reserved) return &session;
  }
  return nullptr;
}

Session& Workers::prefer(std::uint32_t last, Session& next, const Session* reserved) {
  if (last == short_id(next.id)) return next;
  const auto found = by_short_id_.find(last);
  if (found == by_short_id_.end()) return next;
  Session& session = *found->second;
  const bool even = session.leases.size() <= next.leases.size() + next.leases.size() / 4;
  return session.has_room() && &session != reserved && even ? session : next;
}

void Workers::grant(Session& session, Lease lease, wire::Lease& message) {
  lease.work = session.work_number;
  if (lease.errand) ++errands_in_flight_;
  message.set_id(session.leases.add(++next_lease_, std::move(lease)));
  ++in_flight_;
  // Encoded at once, so that thousands of leases are not thousands of objects.
  const std::size_t size = message.ByteSizeLong();
  start_field(session.granted, wire::Work::kLeasesFieldNumber, size);
  const std::size_t begin = session.granted.size();
  session.granted.resize(begin + size);
  message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(&session.granted[begin]));
}

std::optional<Lease> Workers::release(Session& session, std::uint64_t lease_id) {
  std::optional<Lease> lease = session.leases.remove(lease_id);
  if (!lease) return lease;
  session.solitary = false;
  --in_flight_;
  if (lease->errand) --errands_in_flight_;
  return lease;
}

void Workers::send_work(Dismissed dismissed, std::vector<Outgoing>& out) {
  for (const auto& session : sessions_) {
    const bool finished =
        dismissed == Dismissed::kAll ||
        (dismissed == Dismissed::kLocal && session->name.starts_with(kLocalWorkerPrefix));
    if (session->unanswered.empty()) {
      if (session->granted.empty() && !finished) continue;
      session->unanswered.push_back(0);
    }
    wire::Reply reply;
    wire::Work work;
    work.set_session(session->id);
    work.set_finished(finished);
    for (const std::uint64_t request : session->unanswered) {
      reply.set_id(request);
      work.set_number(session->work_number++);
      work.AppendToString(&session->granted);
      std::string& bytes =
          out.emplace_back(Outgoing{session->peer, reply.SerializeAsString()}).bytes;
      start_field(bytes, wire::Reply::kWorkFieldNumber, session->granted.size());
      bytes += session->granted;
      session->granted.clear();
    }
    session->unanswered.clear();
  }
}

}  // namespace bloomfront
