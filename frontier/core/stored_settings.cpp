#include "frontier/core/stored_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace bloomfront {
namespace {

// The stored fields in their order, for both writing and reading. None of them is a secret.
template <typename S, typename Field>
void for_each_stored_field(S& settings, Field&& field) {
  const auto fields = [&](auto&... each) { (field(each), ...); };
  auto& filter = settings.filter;
  fields(filter.capacity, filter.error_rate, filter.growth, filter.tightening, filter.max_stages,
         filter.layout, filter.max_memory, filter.seed);
  fields(settings.expiry.rules, settings.expiry.revisit, settings.expiry.filter);
  fields(settings.url.sort_query, settings.url.drop_params);
  auto& scope = settings.scope;
  fields(scope.span, scope.include, scope.exclude, scope.blocklist, scope.max_depth,
         scope.max_url_length, scope.max_repeated_segments);
  fields(settings.politeness.robots, settings.politeness.group, settings.politeness.delay);
  fields(settings.fetch.user_agent);
  fields(settings.cluster.shards, settings.cluster.shard, settings.cluster.name);
}

struct FieldWriter {
  Encoder out;
  void operator()(const std::string& text) { out.text(text); }
  void operator()(const ExpiryRule& rule) { out.raw(rule.lifetime).text(rule.pattern); }
  template <typename T>
  void operator()(const std::optional<T>& value) {
    out.raw(value.has_value()).raw(value.value_or(T()));
  }
  template <typename T>
  void operator()(const std::vector<T>& values) {
    out.number(values.size());
    for (const T& value : values) (*this)(value);
  }
  template <typename T>
  void operator()(const T& value) {
    out.raw(value);
  }
};

struct FieldReader {
  Decoder in;
  void operator()(std::string& text) { text = in.text(); }
  void operator()(ExpiryRule& rule) { rule = {in.raw<Millis>(), std::string(in.text())}; }
  template <typename T>
  void operator()(std::optional<T>& value) {
    const bool present = in.raw<bool>();
    value = in.raw<T>();
    if (!present) value.reset();
  }
  template <typename T>
  void operator()(std::vector<T>& values) {
    values.resize(in.number());
    for (T& value : values) (*this)(value);
  }
  template <typename T>
  void operator()(T& value) {
    value = in.raw<T>();
  }
};

// Nothing for a new crawl.
std::optional<CrawlIdentity> read_stored_settings(Storage& storage, Settings& settings) {
  std::string record;
  if (!storage.get(meta_key(Meta::kSettings), record)) return std::nullopt;
  FieldReader reader{Decoder(record)};
  CrawlIdentity identity;
  reader(identity.id);
  reader(identity.narrowed);
  for_each_stored_field(settings, reader);
  identity.seed = settings.filter.seed.value();
  return identity;
}

bool contains_all(const std::vector<std::string>& all, const std::vector<std::string>& some) {
  return std::all_of(some.begin(), some.end(), [&](const std::string& one) {
    return std::find(all.begin(), all.end(), one) != all.end();
  });
}

// The key of a setting under which `now` takes a link that `before` refused; empty for none.
std::string_view widened(const Settings::Scope& before, const Settings::Scope& now) {
  if (now.span > before.span) return "scope.span";
  if (before.max_depth && now.max_depth.value_or(UINT32_MAX) > *before.max_depth) {
    return "scope.max-depth";
  }
  if (!before.include.empty() &&
      (now.include.empty() || !contains_all(before.include, now.include))) {
    return "scope.include";
  }
  if (!contains_all(now.exclude, before.exclude)) return "scope.exclude";
  if (now.blocklist.size() < before.blocklist.size()) return "scope.blocklist";
  if (now.max_url_length > before.max_url_length) return "scope.max-url-length";
  if (now.max_repeated_segments > before.max_repeated_segments)
    return "scope.max-repeated-segments";
  return {};
}

// The key of a setting that is fixed for the life of a crawl, and differs; empty for none.
std::string_view altered(const Settings& before, const Settings& now) {
  if (now.filter.seed && now.filter.seed != before.filter.seed) return "filter.seed";
  if (now.url.sort_query != before.url.sort_query) return "url.sort-query";
  if (!contains_all(now.url.drop_params, before.url.drop_params) ||
      !contains_all(before.url.drop_params, now.url.drop_params)) {
    return "url.drop-param";
  }
  if (now.cluster.shards != before.cluster.shards) return "cluster.shards";
  if (!now.cluster.shards) return {};
  if (now.cluster.shard != before.cluster.shard) return "cluster.shard";
  if (now.cluster.name != before.cluster.name) return "cluster.name";
  return now.politeness.group != before.politeness.group ? "politeness.group" : "";
}

}  // namespace

CrawlIdentity adopt_settings(const Settings& settings, bool from_now, const CrawlIdentity& fresh,
                             Storage& storage) {
  Settings before;
  const std::optional<CrawlIdentity> stored = read_stored_settings(storage, before);
  if (const auto key = stored ? altered(before, settings) : ""; !key.empty()) {
    throw std::invalid_argument(fmt::format(
        "{} differs from the one that this crawl began with, and decides which URLs it has seen; "
        "set it as before, or use another --dir",
        key));
  }
  if (const auto key = stored && !from_now ? widened(before.scope, settings.scope) : "";
      !key.empty()) {
    throw std::invalid_argument(fmt::format(
        "{} is wider than in this crawl's last run, and the links refused then are gone; set it as "
        "before, add --from-now to widen it for new links only, or use another --dir",
        key));
  }

  CrawlIdentity identity =
      stored.value_or(CrawlIdentity{settings.filter.seed.value_or(fresh.seed), fresh.id});
  identity.narrowed |= stored && !widened(settings.scope, before.scope).empty();
  Settings now = settings;
  now.filter.seed = identity.seed;
  std::string record;
  FieldWriter writer{Encoder(record)};
  writer(identity.id);
  writer(identity.narrowed);
  for_each_stored_field(std::as_const(now), writer);
  storage.put(meta_key(Meta::kSettings), record);
  return identity;
}

void recall_settings(Storage& storage, Settings& settings) {
  read_stored_settings(storage, settings);
}

}  // namespace bloomfront
