#include "config/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "config/values.h"
#include "filter/bloom/numeric.h"

namespace bloomfront {
namespace {

// A higher rate is never chosen for the user.
constexpr double kHighestChosenRate = 0.01;
// Hosts differ in size, so shards do. The allowance is a guess, for crawls of many hosts.
constexpr double kShardImbalance = 1.1;

// Bytes on disk for each URL, beside its own text and its parent's.
constexpr std::uint64_t kJournalBytes = 16;
constexpr std::uint64_t kExpiryBytes = 100;
constexpr std::uint64_t kQueueBytes = 16;
constexpr std::uint64_t kLogLineBytes = 170;

std::uint64_t share_of(std::uint64_t count, std::uint64_t shards) {
  return (count + shards - 1) / shards;
}

Workload scaled(const Workload& workload, std::uint64_t urls) {
  const double expiring =
      static_cast<double>(workload.expiring) / std::max<std::uint64_t>(workload.urls, 1);
  return {urls, std::min(urls, static_cast<std::uint64_t>(std::ceil(expiring * urls)))};
}

Workload one_shard(const Settings& settings, const Workload& workload) {
  const std::uint32_t shards = settings.cluster.shards.value_or(1);
  return {share_of(workload.urls, shards), share_of(workload.expiring, shards)};
}

// For one frontier whose first stage is just large enough.
Bytes least_memory(FilterOptions filter, ExpiryOptions::Filter kind, const Workload& workload) {
  filter.capacity = std::max<std::uint64_t>(workload.urls - workload.expiring, 1);
  filter.max_memory = Bytes{UINT64_MAX};
  return {Growth(filter).bytes().count +
          forecast_expiring(filter, kind, workload.expiring).bytes.count};
}

// How many URLs of this mix one frontier can hold, if that is fewer than all.
std::uint64_t urls_that_fit(const Settings& settings, const Workload& workload, Bytes limit) {
  const auto too_many = [&](std::uint64_t urls) {
    return urls > workload.urls ||
           least_memory(settings.filter, settings.expiry.filter, scaled(workload, urls)) > limit;
  };
  return too_many(1) ? 0 : detail::least_where(1, workload.urls + 1, too_many) - 1;
}

std::uint64_t shards_for(const Settings& settings, const Workload& workload, Bytes limit) {
  const std::uint64_t each = urls_that_fit(settings, workload, limit);
  if (each == workload.urls) return 1;
  const double shards = std::ceil(kShardImbalance * workload.urls / each);
  return shards <= kMaxShards ? static_cast<std::uint64_t>(shards) : 0;
}

// Of the rates with one significant digit.
std::optional<double> lowest_rate_within(const Settings& settings, const Workload& workload,
                                         Bytes limit) {
  FilterOptions filter = settings.filter;
  for (int exponent = -15; exponent < 0; ++exponent) {
    for (int digit = 1; digit <= 9; ++digit) {
      filter.error_rate = parse_number(fmt::format("{}e{}", digit, exponent));
      if (filter.error_rate < settings.filter.error_rate || filter.error_rate > kMaxErrorRate)
        continue;
      if (least_memory(filter, settings.expiry.filter, workload) <= limit) return filter.error_rate;
    }
  }
  return std::nullopt;
}

std::string what_would_fit(const Settings& settings, const Workload& workload, Bytes budget,
                           std::optional<double> rate) {
  const Workload own = one_shard(settings, workload);
  std::string text =
      fmt::format("{} URLs{} at an error rate of {} need {}, more than {}. That would fit {} URLs",
                  format_count(own.urls), own.urls == workload.urls ? "" : " a shard",
                  spell_number(settings.filter.error_rate),
                  format_bytes(least_memory(settings.filter, settings.expiry.filter, own)),
                  format_bytes(budget), format_count(urls_that_fit(settings, own, budget)));
  if (rate) text += fmt::format(", or all with --filter.error-rate {}", spell_number(*rate));
  if (const std::uint64_t shards = shards_for(settings, workload, budget)) {
    text += fmt::format(", or all with --cluster.shards {}", shards);
  }
  return text;
}

// As libstdc++ and glibc lay it out: a 64-byte node, a bucket, and the text in a chunk of its own.
std::uint64_t string_set_bytes(std::uint64_t url_length) {
  return 64 + 8 + (url_length + 1 + 8 + 15) / 16 * 16;
}

}  // namespace

Plan make_plan(const Settings& settings, const Workload& workload) {
  Plan plan{workload, settings.filter, settings.expiry, settings.url,
            settings.cluster.shards.value_or(1)};
  const Workload own = one_shard(settings, workload);
  plan.limit = memory_limit(settings.filter);
  plan.expiring = forecast_expiring(settings.filter, settings.expiry.filter, own.expiring);

  // The two filters share the limit.
  FilterOptions chain_options = settings.filter;
  chain_options.max_memory =
      Bytes{plan.limit.count - std::min(plan.limit, plan.expiring.bytes).count};
  const Forecast chain = forecast(chain_options, own.urls - own.expiring);
  plan.chain = chain.chain;
  if (chain.stops_at) {
    plan.stops_at =
        plan.shards * (own.expiring == 0 ? *chain.stops_at
                                         : std::min(urls_that_fit(settings, own, plan.limit),
                                                    *chain.stops_at + own.expiring));
  }
  plan.shards_needed = shards_for(settings, workload, plan.limit);

  plan.filter_bytes = {plan.shards * (plan.chain.bytes.count + plan.expiring.bytes.count)};
  plan.peak_bytes = {plan.shards * (plan.chain.peak_bytes.count + plan.expiring.bytes.count)};
  plan.false_drops =
      plan.shards * (plan.chain.predicted_false_drops + plan.expiring.predicted_false_drops);

  const std::uint64_t urls = workload.urls;
  const std::uint64_t length = workload.url_length;
  // A new snapshot is written before the old one goes.
  plan.state_disk = {(urls - workload.expiring) * kJournalBytes +
                     workload.expiring * (kExpiryBytes + length) +
                     2 * plan.chain.bytes.count * plan.shards};
  plan.queue_disk = {urls * (kQueueBytes + 2 * length)};
  plan.log_disk = {urls * (kLogLineBytes + 2 * length)};
  plan.string_set = {urls * string_set_bytes(length)};
  // A power of two of 17-byte slots, at most seven eighths full, as in Abseil's.
  plan.fingerprint_set = {17 * std::bit_ceil(urls + urls / 7)};
  return plan;
}

Plan best_plan(Settings settings, const Workload& workload, std::optional<Bytes> budget,
               OpenChoices open) {
  const Workload own = one_shard(settings, workload);
  if (budget) {
    const auto too_large = [&] {
      return least_memory(settings.filter, settings.expiry.filter, own) > *budget;
    };
    if (open.expiring_filter && own.expiring > 0 && too_large()) {
      settings.expiry.filter = ExpiryOptions::Filter::kCuckoo;
    }
    if (too_large()) {
      const std::optional<double> rate = lowest_rate_within(settings, own, *budget);
      if (!open.error_rate || !rate || *rate > kHighestChosenRate) {
        throw std::invalid_argument(what_would_fit(settings, workload, *budget, rate));
      }
      settings.filter.error_rate = *rate;
    }
    settings.filter.max_memory = budget;
  }
  settings.filter.capacity = std::max<std::uint64_t>(own.urls - own.expiring, 1);
  return make_plan(settings, workload);
}

}  // namespace bloomfront
