#include <fmt/core.h>

#include <algorithm>

#include "frontier/core/frontier.h"
#include "frontier/core/inspect.h"
#include "frontier/core/lines.h"

namespace bloomfront {
namespace {

// These bound what a client can make the frontier hold.
constexpr std::size_t kMaxSessions = 10'000;
constexpr int kMaxChecks = 100'000;
constexpr std::uint64_t kMaxDelayMs = 24 * 3600 * 1000;

}  // namespace

bool any_credentials(std::string_view urls) {
  if (urls.find('@') == std::string_view::npos) return false;
  bool found = false;
  std::string scratch;
  for_each_line(urls, [&](std::string_view line) {
    const auto url = parse_url(line, scratch);
    found |= url && !url->userinfo().empty();
  });
  return found;
}

wire::Reply error_reply(wire::Error::Code code, const std::string& message) {
  wire::Reply reply;
  reply.mutable_error()->set_code(code);
  reply.mutable_error()->set_message(message);
  return reply;
}

void Frontier::receive(std::string_view peer, std::string_view bytes, Now now) {
  // A report has a dozen strings, so an arena saves most of the cost of parsing.
  google::protobuf::ArenaOptions options;
  options.initial_block = arena_block_.data();
  options.initial_block_size = arena_block_.size();
  options.max_block_size = arena_block_.size();
  google::protobuf::Arena arena(options);
  wire::Request& request = *google::protobuf::Arena::CreateMessage<wire::Request>(&arena);
  if (request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return receive(peer, request, now);
  }
  const wire::Reply reply = error_reply(wire::Error::MALFORMED, "the message is not a Request");
  replies_.push_back({std::string(peer), reply.SerializeAsString()});
}

void Frontier::receive(std::string_view peer, const wire::Request& request, Now now) {
  crawl_.now = now;
  std::optional<wire::Reply> reply;
  if (request.version() != wire::VERSION_CURRENT) {
    reply =
        error_reply(wire::Error::WRONG_VERSION,
                    fmt::format("the frontier speaks protocol version {} and the client {}; run "
                                "the same release of bloomfront on both",
                                static_cast<int>(wire::VERSION_CURRENT), request.version()));
  } else if (request.has_exchange()) {
    reply = exchange(peer, request);
  } else if (request.has_hello()) {
    reply = greet(peer, request);
  } else {
    reply = answer(request, now);
    if (crawl_.cluster &&
        (reply->has_checked() || (request.has_status() && !request.status().this_shard_only()))) {
      return questions_.push_back({std::string(peer), request, std::move(*reply)});
    }
  }
  if (!reply) return;
  reply->set_id(request.id());
  replies_.push_back({std::string(peer), reply->SerializeAsString()});
}

wire::Reply Frontier::answer(const wire::Request& request, Now now) {
  crawl_.now = now;
  if (request.has_add()) return add(request.add());
  if (request.has_control()) return control(request.control());
  wire::Reply reply;
  if (request.has_status()) {
    *reply.mutable_status() = status(true);
  } else if (!request.has_check()) {
    reply = error_reply(wire::Error::MALFORMED,
                        "the request asks for nothing that this frontier knows");
  } else if (request.check().urls_size() > kMaxChecks) {
    reply = error_reply(wire::Error::MALFORMED,
                        fmt::format("check at most {} URLs a request", kMaxChecks));
  } else {
    wire::Checked& checked = *reply.mutable_checked();
    for (const std::string& url : request.check().urls())
      *checked.add_verdicts() = check_url(crawl_, url);
  }
  return reply;
}

std::optional<wire::Reply> Frontier::greet(std::string_view peer, const wire::Request& request) {
  // A worker that says Hello again has abandoned all that it held.
  const auto& sessions = crawl_.workers.sessions();
  for (std::size_t i = sessions.size(); i-- > 0;) {
    if (sessions[i]->peer != peer) continue;
    if (request.id() <= sessions[i]->last_request) return std::nullopt;  // It came late.
    close(*sessions[i], false);
  }
  if (sessions.size() >= kMaxSessions) {
    return error_reply(wire::Error::UNAVAILABLE,
                       fmt::format("the frontier has {} workers already", kMaxSessions));
  }
  wire::Reply reply;
  wire::Welcome& welcome = *reply.mutable_welcome();
  Session& session =
      crawl_.workers.open(peer, printable(request.hello().name(), 80), crawl_.now.steady);
  session.last_request = request.id();
  welcome.set_session(session.id);
  welcome.set_heartbeat_ms(kHeartbeat.count());
  welcome.set_give_up_ms(kWorkerGivesUp.count());

  const Settings& settings = crawl_.settings;
  wire::FetchSettings& fetch = *welcome.mutable_settings();
  fetch.set_user_agent(settings.fetch.user_agent);
  fetch.set_timeout_ms(settings.fetch.timeout.count());
  fetch.set_max_size(settings.fetch.max_size.count);
  fetch.set_proxy(settings.fetch.proxy);
  fetch.set_obey_nofollow(settings.politeness.robots);
  fetch.set_write_warc(settings.output.warc);
  fetch.set_warc_size(settings.output.warc_size.count);
  fetch.set_ca_certificates(crawl_.options.ca_certificates);
  return reply;
}

std::optional<wire::Reply> Frontier::exchange(std::string_view peer, const wire::Request& request) {
  const wire::Exchange& exchange = request.exchange();
  Session* const session = crawl_.workers.find(exchange.session());
  if (session == nullptr) {
    return error_reply(wire::Error::UNKNOWN_SESSION,
                       "the frontier has restarted, or has given this worker's leases to another");
  }
  session->heard = crawl_.now.steady;
  reports_.take_all(*session, exchange.reports());
  reports_.take_notices(*session, exchange);

  if (exchange.leaving()) {
    if (!exchange.fatal_error().empty() && session->name.starts_with(kLocalWorkerPrefix)) {
      worker_error_ = printable(exchange.fatal_error());
      stop(end_reason::kError);
    }
    wire::Reply reply;
    reply.mutable_work()->set_session(session->id);
    reply.mutable_work()->set_number(session->work_number);
    close(*session, false);
    return reply;
  }
  session->unanswered.push_back(request.id());
  if (request.id() <= session->last_request) return std::nullopt;  // It came late.
  session->last_request = request.id();
  session->peer = peer;
  session->capacity = std::min(exchange.capacity(), LeaseTable::kMaxSize);
  take_back_lost_leases(*session, exchange);
  return std::nullopt;
}

void Frontier::take_back_lost_leases(Session& session, const wire::Exchange& exchange) {
  // Messages are lost only when a connection breaks, so this need not be done often.
  if (crawl_.now.steady - session.reconciled < kHeartbeat) return;
  session.reconciled = crawl_.now.steady;
  const absl::flat_hash_set<std::uint64_t> holding(exchange.holding().begin(),
                                                   exchange.holding().end());
  const std::vector<std::uint64_t> lost = session.leases.ids([&](const Lease& lease) {
    return lease.work <= exchange.last_work() && !holding.contains(lease.id);
  });
  for (const std::uint64_t id : lost) {
    reports_.take_back(crawl_.workers.release(session, id).value(), false, false);
  }
}

wire::Reply Frontier::add(const wire::Add& add) {
  if (add.priority() > kMaxPriority) {
    return error_reply(wire::Error::MALFORMED,
                       fmt::format("a priority is at most {}", kMaxPriority));
  }
  if (!crawl_.options.accept_credentials && any_credentials(add.urls())) {
    return error_reply(wire::Error::MALFORMED,
                       "a URL holds credentials, and this frontier listens on TCP without keys, so "
                       "anyone could read them; restart it with server.key and server.allow");
  }
  const Intake::Result result = intake_.add_seeds(add.urls(), static_cast<LaneId>(add.priority()));
  wire::Reply reply;
  wire::Added& added = *reply.mutable_added();
  added.set_admitted(result.admitted);
  added.set_seen(result.seen);
  added.set_forwarded(result.forwarded);
  add_counts(result.refused, *added.mutable_refused());
  return reply;
}

wire::Reply Frontier::control(const wire::Control& control) {
  bool unknown_host = false;
  switch (control.action()) {
    case wire::Control::PAUSE:
    case wire::Control::RESUME:
      paused_ = control.action() == wire::Control::PAUSE;
      break;
    case wire::Control::STOP:
      stop(end_reason::kStopped);
      break;
    case wire::Control::SET_DELAY: {
      const std::optional<std::string> host = host_named(control.host());
      if (!host || control.delay_ms() > kMaxDelayMs) {
        return error_reply(wire::Error::MALFORMED,
                           "give a host such as example.org, and a delay of at most a day");
      }
      crawl_.politeness.set_delay(*host, Millis(control.delay_ms()));
      unknown_host = !crawl_.politeness.has_origin_in_group_of(*host);
      break;
    }
    default:
      return error_reply(wire::Error::MALFORMED,
                         "the request names no action that this frontier knows");
  }
  wire::Reply reply;
  *reply.mutable_status() = status(false);
  reply.mutable_status()->set_unknown_host(unknown_host);
  return reply;
}

}  // namespace bloomfront
