#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// The part of one robots.txt (RFC 9309) that applies to one crawler.
class RobotsRules {
 public:
  RobotsRules() = default;  // Allows everything.
  // `user_agent` is the whole header value; its product token picks the group.
  RobotsRules(std::string_view body, std::string_view user_agent);

  // The rule that forbids a path and query, such as "line 4: Disallow: /private", or nothing.
  [[nodiscard]] std::optional<std::string> forbidding_rule(std::string_view target) const;
  [[nodiscard]] std::optional<std::chrono::milliseconds> crawl_delay() const;
  // As written in the file.
  [[nodiscard]] const std::vector<std::string>& sitemaps() const;
  [[nodiscard]] std::size_t memory_bytes() const;
};

}  // namespace bloomfront
