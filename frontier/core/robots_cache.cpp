#include "frontier/core/robots_cache.h"

namespace bloomfront {
namespace {

constexpr std::chrono::hours kRobotsLifetime{24};  // RFC 9309 section 2.4.
constexpr std::size_t kMaxRobotsBytes = 512 << 10;
constexpr std::size_t kParsedRobotsBytes = std::size_t{64} << 20;

}  // namespace

RobotsCache::RobotsCache(std::string user_agent, Millis max_crawl_delay, Queues& queues,
                         Storage& storage)
    : user_agent_(std::move(user_agent)),
      max_crawl_delay_(max_crawl_delay),
      queues_(queues),
      storage_(storage) {}

bool RobotsCache::fresh(OriginId origin, WallTime now) const {
  return std::chrono::abs(now - queues_[origin].facts.robots_time) < kRobotsLifetime;
}

void RobotsCache::invalidate(OriginId origin) {
  OriginFacts facts = queues_[origin].facts;
  facts.robots_time = WallTime();
  queues_.set_facts(origin, facts);
}

const RobotsRules& RobotsCache::store(OriginId origin, std::string_view body, WallTime now) {
  body = body.substr(0, kMaxRobotsBytes);
  OriginFacts facts = queues_[origin].facts;
  if (!body.empty()) {
    storage_.put(Key(Table::kRobots, {origin}), body);
  } else if (facts.has_robots) {
    storage_.erase(Key(Table::kRobots, {origin}));
  }
  facts.robots_time = now;
  facts.has_robots = !body.empty();
  return parse(origin, body, facts);
}

const RobotsRules& RobotsCache::parse(OriginId origin, std::string_view body, OriginFacts facts) {
  if (const auto old = parsed_.extract(origin)) parsed_bytes_ -= old.mapped().memory_bytes();
  const RobotsRules& rules =
      body.empty() ? allow_all_ : parsed_.try_emplace(origin, body, user_agent_).first->second;
  if (!body.empty()) parsed_bytes_ += rules.memory_bytes();
  facts.crawl_delay_ms = static_cast<std::uint32_t>(
      std::min(rules.crawl_delay().value_or(Millis(0)), max_crawl_delay_).count());
  if (facts != queues_[origin].facts) queues_.set_facts(origin, facts);
  return rules;
}

std::optional<std::string> RobotsCache::forbids(OriginId origin, std::string_view target) {
  if (!queues_[origin].facts.has_robots) return std::nullopt;
  const auto found = parsed_.find(origin);
  std::string body;
  if (found == parsed_.end() && !storage_.get(Key(Table::kRobots, {origin}), body)) {
    throw std::runtime_error("the store is damaged: a robots.txt is missing");
  }
  const RobotsRules& rules =
      found != parsed_.end() ? found->second : parse(origin, body, queues_[origin].facts);
  const auto rule = rules.forbidding_rule(target);
  return rule ? std::optional("robots.txt " + *rule) : std::nullopt;
}

void RobotsCache::end_batch() {
  if (parsed_bytes_ <= kParsedRobotsBytes) return;
  // Hosts take turns, so the least recently used would be the worst choice. Any is better.
  for (auto at = parsed_.begin(); parsed_bytes_ > kParsedRobotsBytes / 8 * 7;) {
    parsed_bytes_ -= at->second.memory_bytes();
    parsed_.erase(at++);
  }
}

}  // namespace bloomfront
