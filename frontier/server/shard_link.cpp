#include "frontier/server/shard_link.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>

#include "config/module.h"
#include "frontier/server/clock.h"
#include "frontier/server/cluster_answers.h"
#include "frontier/server/cluster_settings.h"

namespace bloomfront {
namespace {

constexpr Millis kLinkPause{500};
constexpr Millis kShardAnswerWait{2000};
constexpr std::size_t kMaxUnpackedBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxWaitingQuestions = 64;

std::string pack(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, -1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(
      ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size()));
  return packed;
}

// Nothing for what is damaged, or is not ours.
std::optional<std::string> unpack(std::string_view packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxUnpackedBytes) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) != size)
    return std::nullopt;
  return bytes;
}

}  // namespace

ShardLink::ShardLink(Frontier& frontier, Mailbox& mailbox, Say say, Answered answered)
    : frontier_(frontier),
      settings_(frontier.state().settings),
      cluster_(frontier.state().cluster.value()),
      mailbox_(mailbox),
      say_(std::move(say)),
      answered_(std::move(answered)),
      connect_(load_module<Nats::Connect>("nats", "bloomfront_connect_nats")),
      name_("bloomfront_" + settings_.cluster.name) {
  for (const auto step : {&ShardLink::send_step, &ShardLink::receive_step, &ShardLink::ask_step}) {
    threads_.emplace_back([this, step] { repeat([&] { (this->*step)(); }); });
  }
}

ShardLink::~ShardLink() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  nats_.reset();
}

std::string ShardLink::subject(std::string_view kind, ShardId shard) const {
  return fmt::format("{}.{}.{}", name_, kind, shard);
}

void ShardLink::send(std::vector<ShardMessage>& messages) {
  if (messages.empty()) return;
  const std::lock_guard lock(mutex_);
  std::move(messages.begin(), messages.end(), std::back_inserter(outgoing_));
  changed_.notify_all();
}

void ShardLink::ask(std::vector<ClusterQuestion>& questions) {
  for (ClusterQuestion& question : questions) {
    const std::lock_guard lock(mutex_);
    if (questions_.size() < kMaxWaitingQuestions) questions_.push_back(std::move(question));
    changed_.notify_all();
  }
}

void ShardLink::repeat(const std::function<void()>& step) {
  for (bool failed = false;;) {
    std::unique_lock lock(mutex_);
    if (failed) changed_.wait_for(lock, kLinkPause, [&] { return closing_; });
    if (closing_) return;
    lock.unlock();
    try {
      step();
      failed = false;
    } catch (const std::invalid_argument&) {
      return mailbox_.post(
          [refusal = std::current_exception()] { std::rethrow_exception(refusal); });
    } catch (const std::exception&) {
      failed = true;
    }
  }
}

void ShardLink::connect() {
  std::unique_ptr<Nats> nats(connect_(settings_.cluster));
  const auto deliver_as = [this](ShardMessage::Kind kind) {
    return [this, kind](std::string_view packed) {
      if (auto bytes = unpack(packed)) deliver(kind, std::move(*bytes));
      return std::optional<std::string>();
    };
  };
  nats->subscribe(subject("note", cluster_.self()), deliver_as(ShardMessage::Kind::kNote));
  nats->subscribe(name_ + ".verdict", deliver_as(ShardMessage::Kind::kVerdict));
  nats->subscribe(subject("ask", cluster_.self()),
                  [this](std::string_view bytes) -> std::optional<std::string> {
                    wire::Request request;
                    // Other shards may ask, but not steer.
                    if (!request.ParseFromString(std::string(bytes)) ||
                        !(request.has_status() || request.has_check())) {
                      return std::nullopt;
                    }
                    return mailbox_.call(
                        [this, request] {
                          return frontier_.answer(request, read_clocks()).SerializeAsString();
                        },
                        kShardAnswerWait);
                  });
  nats_ = std::move(nats);
}

void ShardLink::join() {
  nats_->create_stores(name_, name_ + ".links");
  const std::string terms = cluster_terms(settings_);
  if (const std::string agreed = nats_->claim("terms", terms); agreed != terms) {
    throw std::invalid_argument(
        fmt::format("the crawl \"{}\" runs with {}, but this shard has {}; make them agree, or use "
                    "another cluster.name",
                    settings_.cluster.name, printable(agreed), terms));
  }
  const std::string directory = fmt::format("{:016x}", frontier_.state().identity.id);
  if (nats_->claim(fmt::format("shard_{}", cluster_.self()), directory) != directory) {
    throw std::invalid_argument(fmt::format(
        "shard {} of the crawl \"{}\" is claimed by a frontier with another directory; use that "
        "directory, another cluster.shard, or for a new crawl another cluster.name",
        cluster_.self(), settings_.cluster.name));
  }
  mailbox_.post([this] { frontier_.joined_cluster(); });
}

void ShardLink::deliver(ShardMessage::Kind kind, std::string bytes) {
  // Until its claim is accepted, these may be meant for the true owner of this shard.
  if (!connected_) return;
  mailbox_.post([this, message = ShardMessage{kind, 0, std::move(bytes)}] {
    frontier_.receive(message, read_clocks());
  });
}

void ShardLink::transmit(const ShardMessage& message) {
  const std::string packed = pack(message.bytes);
  switch (message.kind) {
    case ShardMessage::Kind::kLinks:
      return nats_->enqueue(subject("links", message.to), packed);
    case ShardMessage::Kind::kNote:
      return nats_->publish(subject("note", message.to), packed);
    case ShardMessage::Kind::kVerdict:
      nats_->put("verdict", packed);
      return nats_->publish(name_ + ".verdict", packed);
  }
}

void ShardLink::send_step() {
  std::unique_lock lock(mutex_);
  if (joined_)
    changed_.wait_until(lock, next_verdict_read_, [&] { return closing_ || !outgoing_.empty(); });
  const std::deque<ShardMessage> messages = std::exchange(outgoing_, {});
  lock.unlock();
  try {
    if (!nats_) connect();
    nats_->require_open();
    if (!joined_) join();
    joined_ = connected_ = true;
    for (const ShardMessage& message : messages) transmit(message);
    if (const Instant now = read_clocks().steady; now >= next_verdict_read_) {
      next_verdict_read_ = now + kHeartbeat;
      if (auto verdict = unpack(nats_->get("verdict").value_or(""))) {
        deliver(ShardMessage::Kind::kVerdict, std::move(*verdict));
      }
    }
    if (std::exchange(outage_told_, false)) mailbox_.post([this] { say_("NATS answers again."); });
  } catch (const std::runtime_error& error) {
    joined_ = false;  // It may have lost the streams too.
    if (!std::exchange(outage_told_, true)) {
      mailbox_.post([this, cause = printable(error.what())] {
        say_("NATS is not available (" + cause + "). Links for other shards wait on disk.");
      });
    }
    throw;
  }
}

void ShardLink::receive_step() {
  if (!connected_) {
    std::this_thread::sleep_for(Millis(20));
    return;
  }
  nats_->dequeue(fmt::format("shard_{}", cluster_.self()), subject("links", cluster_.self()),
                 [this](std::string_view packed) {
                   std::optional<std::string> bytes = unpack(packed);
                   if (!bytes) return true;
                   // The sender keeps its copy until the synced write is confirmed.
                   const auto take = [this, message = ShardMessage{ShardMessage::Kind::kLinks, 0,
                                                                   std::move(*bytes)}] {
                     frontier_.receive(message, read_clocks());
                     return true;
                   };
                   return mailbox_.call(take, Millis(60'000)).has_value();
                 });
}

void ShardLink::ask_step() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closing_ || !questions_.empty(); });
  if (closing_) return;
  ClusterQuestion question = std::move(questions_.front());
  questions_.pop_front();
  lock.unlock();
  complete_answer(question, cluster_, [this](ShardId shard, const wire::Request& request) {
    return ask_shard(shard, request);
  });
  mailbox_.post(
      [this, question = std::move(question)] { answered_(question.peer, question.reply); });
}

std::optional<wire::Reply> ShardLink::ask_shard(ShardId shard, const wire::Request& request) {
  if (!connected_) return std::nullopt;
  const auto bytes =
      nats_->request(subject("ask", shard), request.SerializeAsString(), kShardAnswerWait);
  wire::Reply reply;
  return bytes && reply.ParseFromString(*bytes) ? std::optional(reply) : std::nullopt;
}

}  // namespace bloomfront
