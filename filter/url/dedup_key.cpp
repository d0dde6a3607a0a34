#include "filter/url/dedup_key.h"

#include <algorithm>

#include "filter/url/byte_vector.h"
#include "filter/url/percent.h"

namespace bloomfront {
namespace {

struct Parameter {
  std::string_view name;
  std::string_view whole;
};

bool rules_apply(const UrlView& url, const KeyRules& rules) {
  return (rules.sort_query || !rules.drop_params.empty()) && url.query_begin < url.text.size();
}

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

[[gnu::noinline]] std::string_view rewritten_key(const UrlView& url, const KeyRules& rules,
                                                 std::string& scratch) {
  const std::string_view key = normalize_escapes(url.text, scratch);
  return rules_apply(url, rules) ? apply_query_rules(key, rules, scratch) : key;
}

}  // namespace

std::string_view dedup_key(const UrlView& url, const KeyRules& rules, std::string& scratch) {
  // A host holds no escapes, but the userinfo before it may.
  const std::size_t from = url.host_begin > sizeof "https://" - 1 ? 0 : url.path_begin;
  const std::size_t escape =
      bytes::find<4>(url.text, from, [](bytes::Vector v) { return v == '%'; });
  if (escape == url.text.size() && !rules_apply(url, rules)) [[likely]] {
    return url.text;
  }
  return rewritten_key(url, rules, scratch);
}

}  // namespace bloomfront
