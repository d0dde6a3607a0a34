#include "filter/seen/lifetime_rules.h"

#include <algorithm>
#include <stdexcept>

namespace bloomfront {
namespace {

// A set reads every byte of a URL. A single pattern skips ahead and stops early, in half the time.
constexpr std::size_t kLeastRulesForASet = 3;

RE2::Options rule_options() {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(64 << 20);  // For the automaton, which grows only as URLs need it.
  return options;
}

}  // namespace

LifetimeRules::LifetimeRules(const std::vector<ExpiryRule>& rules)
    : set_(rule_options(), RE2::UNANCHORED) {
  for (const ExpiryRule& rule : rules) {
    const RE2& pattern = patterns_.emplace_back(rule.pattern, rule_options());
    if (!pattern.ok()) {
      throw std::invalid_argument("expiry.rule: \"" + rule.pattern +
                                  "\" is not a regular expression: " + pattern.error());
    }
    set_.Add(rule.pattern, nullptr);
    lifetimes_.push_back(rule.lifetime);
  }
  use_set_ = rules.size() >= kLeastRulesForASet && set_.Compile();
}

std::optional<std::chrono::milliseconds> LifetimeRules::lifetime(std::string_view url) const {
  const re2::StringPiece text(url.data(), url.size());
  if (use_set_) {
    thread_local std::vector<int> matched;
    RE2::Set::ErrorInfo error{};
    if (set_.Match(text, &matched, &error)) {
      return lifetimes_[*std::min_element(matched.begin(), matched.end())];
    }
    if (error.kind == RE2::Set::kNoError) return std::nullopt;
  }
  // A set gives up when its automaton outgrows the memory; a single pattern never does.
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (patterns_[i].Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0)) return lifetimes_[i];
  }
  return std::nullopt;
}

}  // namespace bloomfront
