#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// The part of one robots.txt (RFC 9309) that applies to one crawler.
class RobotsRules {
 public:
  // Only the whole lines within this many bytes are read. RFC 9309 asks for at least 500 KiB.
  static constexpr std::size_t kMaxBodyBytes = 512 << 10;

  RobotsRules() = default;  // Allows everything.
  // `user_agent` is the whole header value; its product token picks the group.
  RobotsRules(std::string_view body, std::string_view user_agent);

  // The rule that forbids a path and query, such as "line 4: Disallow: /private", or nothing.
  // The work is bounded: a target that would take more is forbidden, and the answer says so.
  [[nodiscard]] std::optional<std::string> forbidding_rule(std::string_view target) const;
  // At most a day, whatever the file says.
  [[nodiscard]] std::optional<std::chrono::milliseconds> crawl_delay() const;
  // As written in the file.
  [[nodiscard]] const std::vector<std::string>& sitemaps() const;
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  struct Rule {
    std::uint32_t begin;  // In `patterns_`.
    std::uint32_t size;
    std::uint32_t line : 30;
    std::uint32_t allow : 1;
    std::uint32_t plain : 1;  // Holds neither "*" nor "$".
  };

  void add_rule(std::string_view path, bool allow, std::uint32_t line);

  std::string patterns_;
  std::vector<Rule> rules_;  // By precedence, so that the first match decides.
  std::vector<std::string> sitemaps_;
  std::optional<std::chrono::milliseconds> crawl_delay_;
};

}  // namespace bloomfront
