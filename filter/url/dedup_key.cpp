#include "filter/url/dedup_key.h"

#include <algorithm>

#include "filter/url/percent.h"

namespace bloomfront {
namespace {

struct Parameter {
  std::string_view name;
  std::string_view whole;
};

bool is_dropped(std::string_view name, const KeyRules& rules) {
  return std::any_of(
      rules.drop_params.begin(), rules.drop_params.end(), [&](std::string_view rule) {
        return rule.ends_with('*') ? name.starts_with(rule.substr(0, rule.size() - 1))
                                   : name == rule;
      });
}

std::string_view apply_query_rules(std::string_view key, const KeyRules& rules,
                                   std::string& scratch) {
  // Kept between calls, so that a key costs no allocation.
  thread_local std::vector<Parameter> kept;
  thread_local std::string rewritten;

  const std::size_t question_mark = key.find('?');
  kept.clear();
  for (std::size_t begin = question_mark + 1; begin <= key.size();) {
    const std::string_view whole = key.substr(begin, key.find('&', begin) - begin);
    const std::string_view name = whole.substr(0, whole.find('='));
    if (!is_dropped(name, rules)) kept.push_back({name, whole});
    begin += whole.size() + 1;
  }
  if (rules.sort_query) {
    // The values of one name keep their order, which may carry meaning.
    std::sort(kept.begin(), kept.end(), [](const Parameter& a, const Parameter& b) {
      return a.name != b.name ? a.name < b.name : a.whole.data() < b.whole.data();
    });
  }
  rewritten.assign(key, 0, question_mark);
  for (const Parameter& parameter : kept) {
    rewritten += rewritten.size() == question_mark ? '?' : '&';
    rewritten += parameter.whole;
  }
  if (rewritten == key) return key;
  return scratch = rewritten;
}

}  // namespace

std::string_view dedup_key(const UrlView& url, const KeyRules& rules, std::string& scratch) {
  const std::string_view key = normalize_escapes(url.text, scratch);
  if ((!rules.sort_query && rules.drop_params.empty()) || url.query().empty()) return key;
  return apply_query_rules(key, rules, scratch);
}

}  // namespace bloomfront
