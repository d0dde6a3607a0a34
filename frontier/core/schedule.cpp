#include "frontier/core/schedule.h"

#include <algorithm>
#include <deque>

namespace bloomfront {
namespace {

// Each URL costs some microseconds, and leases wait meanwhile.
constexpr std::size_t kExpiriesPerStep = 2000;
// The due time of a URL that no rule matches any more.
constexpr WallTime kNever = std::chrono::sys_days(std::chrono::year(9999) / 1 / 1);

std::string due_key(WallTime due, std::uint64_t batch) {
  return std::string(
      Key(Table::kDue, {static_cast<std::uint64_t>(due.time_since_epoch().count()), batch}));
}

WallTime due_of(std::string_view key) { return WallTime(Millis(Key::part(key, 0))); }

}  // namespace

Schedule::Schedule(const ExpiryOptions& options, const KeyRules& key_rules, bool keep_running,
                   Storage& storage, WallTime now)
    : options_(options), key_rules_(key_rules), storage_(storage), cursor_(Key(Table::kDue)) {
  if (std::string record; storage_.get(meta_key(Meta::kExpiry), record)) {
    Decoder in(record);
    live_ = in.number();
    scheduled_ = in.number();
    rules_ = in.text();
    rules_batch_ = in.number();
    following_rules_ = in.number() != 0;
    clock_ = in.time();
    offset_ = Millis(in.number());
  }
  std::string rules;
  for (const ExpiryRule& rule : options_.rules)
    Encoder(rules).raw(rule.lifetime).text(rule.pattern);
  if (rules != rules_) {
    rules_ = rules;
    rules_batch_ = storage_.batch();
    following_rules_ = live_ > 0;
    changed_ = true;
  }
  const WallTime start = tick(now);
  if (!keep_running) cutoff_ = start;
  if (scheduled_ > 0) first_due_ = WallTime();
}

// A clock that is set back must neither postpone every revisit nor bring one forward.
WallTime Schedule::tick(WallTime wall) {
  const Millis offset = wall >= clock_ ? Millis(0) : std::max(offset_, clock_ - wall);
  changed_ |= offset != offset_ && live_ > 0;
  offset_ = offset;
  return clock_ = wall + offset_;
}

void Schedule::add(Fingerprint fingerprint) {
  pending_[{fingerprint.low, fingerprint.high}] = WallTime();
  ++live_;
}

void Schedule::for_each(const std::function<void(Fingerprint)>& visit) const {
  storage_.scan(Table::kExpiring, [&](std::string_view key, std::string_view) {
    const Fingerprint stored{Key::part(key, 0), Key::part(key, 1)};
    if (!pending_.contains({stored.low, stored.high})) visit(stored);
    return true;
  });
  for (const auto& [halves, due] : pending_) {
    if (due) visit({halves.first, halves.second});
  }
}

Schedule::Identity Schedule::identify(const Gate& gate, const Item& item) {
  url_.assign(item.origin).append(Entry::decode(item.entry).target);
  const std::string_view key =
      dedup_key(parse_url(url_, url_scratch_).value(), key_rules_, key_scratch_);
  return {gate.fingerprint(key), gate.lifetime(key)};
}

void Schedule::start_lifetime(Gate& gate, std::string_view origin, const Entry& entry, bool revisit,
                              WallTime now) {
  Entry next = entry;
  next.revisit = true;
  next.repeat = false;
  next.chain = {};
  file(gate, {origin, next.encoded(), tick(now), revisit});
}

void Schedule::file(Gate& gate, const Item& item) {
  const auto [fingerprint, lifetime] = identify(gate, item);
  if (lifetime) {
    ++scheduled_;
  } else {
    // Its links meet the chain from now on. It stays filed, as the rule may only be forgotten.
    std::uint8_t admitted = 0;
    gate.admit({&fingerprint, 1}, {}, {&admitted, 1});
  }
  const WallTime due = lifetime ? item.ended + *lifetime : kNever;
  Encoder(filed_[due]).text(item.origin).text(item.entry).time(item.ended).raw(item.revisit);
  pending_[{fingerprint.low, fingerprint.high}] = due;
}

void Schedule::unfile(std::string_view key, std::string_view record, std::vector<Item>& items) {
  for (Decoder in(record); !in.done(); scheduled_ -= due_of(key) == kNever ? 0 : 1) {
    items.push_back({in.text(), in.text(), in.time(), in.raw<bool>()});
  }
  storage_.erase(key);
  changed_ = true;
}

void Schedule::forget(Gate& gate, std::span<const Fingerprint> fingerprints) {
  if (fingerprints.empty()) return;
  for (const Fingerprint& fingerprint : fingerprints) {
    pending_[{fingerprint.low, fingerprint.high}].reset();
  }
  live_ -= fingerprints.size();
  gate.expire(fingerprints);
}

void Schedule::advance(Gate& gate, WallTime now, const Revisit& revisit) {
  const WallTime time = std::min(tick(now), cutoff_);
  if (following_rules_) {
    follow_new_rules(gate);
  } else if (first_due_ && *first_due_ <= time) {
    expire(gate, time, revisit);
  }
}

void Schedule::follow_new_rules(Gate& gate) {
  std::vector<Item> items;
  std::size_t done = 0;
  storage_.scan(cursor_, Key::end_of(Table::kDue), [&](auto key, auto record) {
    cursor_.assign(key).push_back('\0');
    items.clear();
    if (Key::part(key, 1) < rules_batch_) unfile(key, record, items);
    for (const Item& item : items) file(gate, item);
    return (done += 1 + items.size()) < kExpiriesPerStep;
  });
  if (done >= kExpiriesPerStep) return;
  following_rules_ = false;
  changed_ = true;
  cursor_ = Key(Table::kDue);
}

void Schedule::expire(Gate& gate, WallTime now, const Revisit& revisit) {
  std::deque<std::string> records;
  std::vector<Item> items;
  first_due_.reset();
  storage_.scan(std::string(cursor_), Key::end_of(Table::kDue), [&](auto key, auto record) {
    cursor_ = key;
    if (due_of(key) > now || items.size() >= kExpiriesPerStep) {
      first_due_ = due_of(key);
      return false;
    }
    unfile(key, records.emplace_back(record), items);
    return true;
  });

  const auto unwanted = std::stable_partition(items.begin(), items.end(), [&](const Item& item) {
    return item.revisit && options_.revisit;
  });
  std::vector<Fingerprint> fingerprints;
  fingerprints.reserve(items.size());
  for (const Item& item : items) fingerprints.push_back(identify(gate, item).fingerprint);
  std::vector<std::uint8_t> admitted(unwanted - items.begin());
  forget(gate, std::span(fingerprints).subspan(admitted.size()));
  if (!admitted.empty()) gate.renew(std::span(fingerprints).first(admitted.size()), admitted);
  for (std::size_t i = 0; i < admitted.size(); ++i) {
    if (admitted[i] != 0) {
      revisit(items[i].origin, Entry::decode(items[i].entry));
      pending_[{fingerprints[i].low, fingerprints[i].high}] = WallTime();
    } else {
      items[i].ended = clock_;
      file(gate, items[i]);
    }
  }
}

std::optional<WallTime> Schedule::next_due() const {
  if (following_rules_) return WallTime();
  if (!first_due_ || *first_due_ > cutoff_ || *first_due_ == kNever) return std::nullopt;
  return *first_due_ - offset_;
}

std::optional<WallTime> Schedule::due(Fingerprint fingerprint) const {
  WallTime due{};
  if (const auto found = pending_.find({fingerprint.low, fingerprint.high});
      found != pending_.end()) {
    due = found->second.value_or(due);
  } else if (std::string record;
             storage_.get(Key(Table::kExpiring, {fingerprint.low, fingerprint.high}), record)) {
    due = Decoder(record).time();
  }
  return due == WallTime() ? std::nullopt : std::optional(due - offset_);
}

void Schedule::end_batch() {
  if (!changed_ && pending_.empty()) return;
  std::string record;
  for (const auto& [halves, due] : pending_) {
    const Key key(Table::kExpiring, {halves.first, halves.second});
    record.clear();
    if (due) Encoder(record).time(*due);
    due ? storage_.put(key, record) : storage_.erase(key);
  }
  for (const auto& [due, items] : filed_) {
    const std::string key = due_key(due, storage_.batch());
    storage_.put(key, items);
    first_due_ = std::min(first_due_.value_or(due), due);
    if (!following_rules_) cursor_ = std::min(cursor_, key);
  }
  record.clear();
  Encoder out(record);
  out.number(live_).number(scheduled_).text(rules_).number(rules_batch_);
  out.number(following_rules_ ? 1 : 0).time(clock_).number(offset_.count());
  storage_.put(meta_key(Meta::kExpiry), record);
  pending_.clear();
  filed_.clear();
  changed_ = false;
}

}  // namespace bloomfront
