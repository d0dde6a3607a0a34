// Input: a path on one line, then robots.txt.
#include "filter/url/percent.h"
#include "frontier/core/robots_rules.h"
#include "tests/fuzz/fuzzing.h"

namespace bloomfront::fuzzing {

void run(std::string_view input) {
  const std::string_view target = take_line(input);
  const RobotsRules rules(input, "bot/1.0");
  std::string scratch;
  require(
      rules.forbidding_rule(target) == rules.forbidding_rule(normalize_escapes(target, scratch)),
      "the spelling of an escape changes no verdict");
  const auto delay = rules.crawl_delay().value_or(std::chrono::milliseconds(0));
  require(delay.count() >= 0 && delay <= std::chrono::hours(24), "a delay is at most a day");
  require(rules.memory_bytes() <= 256 + 8 * input.size(), "memory follows the file's size");
}

}  // namespace bloomfront::fuzzing
