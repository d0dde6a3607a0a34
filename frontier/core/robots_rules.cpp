#include "frontier/core/robots_rules.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "filter/url/percent.h"
#include "filter/url/user_agent.h"

namespace bloomfront {
namespace {

// Bytes that the wildcard rules may search for one target: 2,000 such rules on a 2,000-byte URL.
constexpr std::size_t kRobotsSearchBudget = 4 << 20;

enum class RobotsField { kUserAgent, kAllow, kDisallow, kCrawlDelay, kSitemap, kUnknown };

struct RobotsRecord {
  RobotsField field;
  std::string_view value;
};

RobotsField robots_field(std::string_view name) {
  // The misspellings all forbid more, never less.
  static constexpr std::pair<std::string_view, RobotsField> kNames[] = {
      {"disallow", RobotsField::kDisallow},      {"allow", RobotsField::kAllow},
      {"user-agent", RobotsField::kUserAgent},   {"sitemap", RobotsField::kSitemap},
      {"crawl-delay", RobotsField::kCrawlDelay}, {"crawl delay", RobotsField::kCrawlDelay},
      {"useragent", RobotsField::kUserAgent},    {"user agent", RobotsField::kUserAgent},
      {"dissallow", RobotsField::kDisallow},     {"disalow", RobotsField::kDisallow},
      {"dissalow", RobotsField::kDisallow}};
  for (const auto& [known, field] : kNames) {
    if (ascii::same_letters(name, known)) return field;
  }
  return RobotsField::kUnknown;
}

RobotsRecord parse_robots_line(std::string_view line) {
  line = ascii::trim(line.substr(0, line.find('#')));
  std::size_t separator = line.find(':');
  if (separator == std::string_view::npos) {
    // "Disallow /private" is meant as a rule; a sentence is not.
    separator = line.find_first_of(" \t");
    if (separator == std::string_view::npos ||
        ascii::trim(line.substr(separator)).find(' ') != std::string_view::npos) {
      return {RobotsField::kUnknown, {}};
    }
  }
  return {robots_field(ascii::trim(line.substr(0, separator))),
          ascii::trim(line.substr(separator + 1))};
}

std::string_view take_robots_line(std::string_view& body) {
  const auto end =
      std::find_if(body.begin(), body.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(body.begin(), end);
  body.remove_prefix(line.size());
  if (!body.empty()) body.remove_prefix(body.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string_view readable_part(std::string_view body) {
  if (body.size() >= RobotsRules::kMaxBodyBytes) {
    // A line that the limit cut would stand for a wider rule than was written.
    body = body.substr(0, body.find_last_of("\r\n", RobotsRules::kMaxBodyBytes - 1) + 1);
  }
  for (const char byte_order_mark : {'\xEF', '\xBB', '\xBF'}) {
    if (!body.starts_with(byte_order_mark)) break;
    body.remove_prefix(1);
  }
  return body;
}

std::optional<std::chrono::milliseconds> parse_crawl_delay(std::string_view value) {
  std::string number(value);
  std::replace(number.begin(), number.end(), ',', '.');
  double seconds = -1;
  std::from_chars(number.data(), number.data() + number.size(), seconds);
  if (!(seconds >= 0)) return std::nullopt;
  return std::chrono::milliseconds(std::llround(std::min(seconds, 86'400.0) * 1000));
}

// One spelling for each byte, so that a pattern and a target compare bytewise (RFC 9309 section
// 2.2.2). "*" and "$" are escaped too, which is how a pattern names them (section 2.2.3).
void append_comparable(std::string_view text, std::string& out) {
  static constexpr auto kEscaped = ascii::ByteSet("\"<>^`{}|'*$").and_unprintable();
  std::string scratch;
  append_percent_encoded(normalize_escapes(text, scratch), kEscaped, out);
}

// Each piece between wildcards takes its first occurrence, so nothing is ever tried twice.
bool wildcards_match(std::string_view pattern, std::string_view target, std::size_t& searched) {
  const bool to_the_end = pattern.ends_with('$');
  if (to_the_end) pattern.remove_suffix(1);
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return target == pattern;
  if (!target.starts_with(pattern.substr(0, star))) return false;
  target.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  searched += target.size();
  while (true) {
    const std::string_view piece = pattern.substr(0, pattern.find('*'));
    const bool last = piece.size() == pattern.size();
    if (last && to_the_end) return target.ends_with(piece);
    const void* found = memmem(target.data(), target.size(), piece.data(), piece.size());
    if (found == nullptr || last) return found != nullptr;
    target.remove_prefix(static_cast<const char*>(found) - target.data() + piece.size());
    pattern.remove_prefix(piece.size() + 1);
  }
}

// How closely a user-agent line names this crawler.
enum class AgentMatch { kNone, kAnyone, kByName };

AgentMatch match_agent(std::string_view value, std::string_view token) {
  if (value.starts_with('*') && (value.size() == 1 || ascii::is_space(value[1]))) {
    return AgentMatch::kAnyone;
  }
  const bool named = !token.empty() && ascii::same_letters(leading_token(value), token);
  return named ? AgentMatch::kByName : AgentMatch::kNone;
}

}  // namespace

RobotsRules::RobotsRules(std::string_view body, std::string_view user_agent) {
  const std::string_view token = product_token(user_agent);
  AgentMatch best = AgentMatch::kAnyone;
  AgentMatch group = AgentMatch::kNone;
  // Crawl-delay may not end a group (section 2.2.4), but is meant for the agents just above it.
  AgentMatch delay_group = AgentMatch::kNone;
  bool group_has_rules = false;
  bool after_agent = false;
  body = readable_part(body);
  for (std::uint32_t line = 1; !body.empty(); ++line) {
    const auto [field, value] = parse_robots_line(take_robots_line(body));
    if (field == RobotsField::kUserAgent) {
      const AgentMatch match = match_agent(value, token);
      group = group_has_rules ? match : std::max(group, match);
      delay_group = after_agent ? std::max(delay_group, match) : match;
      group_has_rules = false;
      after_agent = true;
      if (match > best) {
        best = match;
        rules_.clear();
        patterns_.clear();
        crawl_delay_.reset();
      }
    } else if (field == RobotsField::kAllow || field == RobotsField::kDisallow) {
      group_has_rules = true;
      after_agent = false;
      if (group == best && !value.empty()) add_rule(value, field == RobotsField::kAllow, line);
    } else if (field == RobotsField::kCrawlDelay) {
      after_agent = false;
      if (delay_group == best) crawl_delay_ = std::max(crawl_delay_, parse_crawl_delay(value));
    } else if (field == RobotsField::kSitemap && !value.empty()) {
      sitemaps_.emplace_back(value);
    }
  }
  std::stable_sort(rules_.begin(), rules_.end(), [](const Rule& a, const Rule& b) {
    return a.size != b.size ? a.size > b.size : a.allow > b.allow;
  });
  // An Allow that outranks no Disallow changes nothing.
  while (!rules_.empty() && rules_.back().allow) rules_.pop_back();
  if (rules_.empty()) patterns_.clear();
  rules_.shrink_to_fit();
  patterns_.shrink_to_fit();
  sitemaps_.shrink_to_fit();
}

void RobotsRules::add_rule(std::string_view path, bool allow, std::uint32_t line) {
  const std::size_t begin = patterns_.size();
  const bool to_the_end = path.ends_with('$');
  if (to_the_end) path.remove_suffix(1);
  const bool plain = !to_the_end && path.find('*') == std::string_view::npos;
  for (std::size_t star = path.find('*'); star != std::string_view::npos; star = path.find('*')) {
    append_comparable(path.substr(0, star), patterns_);
    if (patterns_.size() == begin || patterns_.back() != '*') patterns_ += '*';
    path.remove_prefix(star + 1);
  }
  append_comparable(path, patterns_);
  if (to_the_end) patterns_ += '$';
  rules_.push_back({static_cast<std::uint32_t>(begin),
                    static_cast<std::uint32_t>(patterns_.size() - begin), line, allow, plain});
}

std::optional<std::string> RobotsRules::forbidding_rule(std::string_view target) const {
  if (rules_.empty() || target == "/robots.txt") return std::nullopt;
  thread_local std::string comparable;  // Kept between calls, so that a check costs no allocation.
  comparable.clear();
  append_comparable(target, comparable);
  target = comparable;
  std::size_t searched = 0;
  for (const Rule& rule : rules_) {
    const std::string_view pattern(patterns_.data() + rule.begin, rule.size);
    if (rule.plain ? target.starts_with(pattern) : wildcards_match(pattern, target, searched)) {
      if (rule.allow) return std::nullopt;
      return "line " + std::to_string(rule.line) + ": Disallow: " + std::string(pattern);
    }
    if (searched > kRobotsSearchBudget) return "too many wildcard rules to check so long a URL";
  }
  return std::nullopt;
}

std::optional<std::chrono::milliseconds> RobotsRules::crawl_delay() const { return crawl_delay_; }

const std::vector<std::string>& RobotsRules::sitemaps() const { return sitemaps_; }

std::size_t RobotsRules::memory_bytes() const {
  std::size_t total = sizeof *this + patterns_.capacity() + rules_.capacity() * sizeof(Rule);
  for (const std::string& sitemap : sitemaps_) total += sizeof(std::string) + sitemap.capacity();
  return total;
}

}  // namespace bloomfront
