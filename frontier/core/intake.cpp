#include "frontier/core/intake.h"

#include "frontier/core/lines.h"
#include "frontier/core/look_ahead.h"

namespace bloomfront {
namespace {

// Enough for the gate to prefetch, and few enough to stay in the cache.
constexpr std::size_t kCandidatesPerAdmit = 512;
constexpr std::size_t kSectionBytes = 64 << 10;

enum class Section : std::uint8_t { kRoots, kLinks, kAttempt };

}  // namespace

UrlView without_userinfo(const UrlView& url, std::string& scratch) {
  const auto host_begin = static_cast<std::uint32_t>(url.scheme().size() + 3);
  const std::uint32_t cut = url.host_begin - host_begin;
  if (cut == 0) return url;
  scratch.assign(url.text.substr(0, host_begin)).append(url.text.substr(url.host_begin));
  return {scratch, host_begin, url.host_end - cut, url.path_begin - cut, url.query_begin - cut};
}

Intake::Intake(CrawlState& crawl)
    : crawl_(crawl), forwarded_(crawl.cluster ? crawl.cluster->shards() : 0) {}

Intake::Result Intake::add_seeds(std::string_view urls, LaneId priority) {
  return add(urls, {Source::kUser, priority, Entry{.seed = true}});
}

Intake::Result Intake::add_links(std::string_view urls, LaneId lane, const Entry& model) {
  return add(urls, {Source::kPage, lane, model});
}

void Intake::add_attempt(const UrlView& url, Entry entry) {
  if (const std::optional<ShardId> owner = other_owner(url)) {
    std::string section;
    Encoder(section)
        .number(static_cast<unsigned>(Section::kAttempt))
        .text(entry.encoded())
        .text(url.text);
    return crawl_.cluster->outbox().append(*owner, section);
  }
  entry.target = url.target();
  entry.parent = shorten_parent(entry.parent, url.root());
  crawl_.enqueue(crawl_.origin_id(url.root()), kRedirectLane, entry);
}

void Intake::add_forwarded(std::string_view batch) {
  for (Decoder in(batch); !in.done();) {
    const auto section = in.number<Section>();
    if (section == Section::kRoots) {
      crawl_.scope.add_roots(in.text());
    } else if (section == Section::kAttempt) {
      const Entry entry = Entry::decode(in.text());
      add_attempt(parse_url(in.text(), url_scratch_).value(), entry);
    } else {
      const auto lane = in.number<LaneId>();
      const Entry model = Entry::decode(in.text());
      add(in.text(), {Source::kShard, lane, model});
    }
  }
}

Intake::Result Intake::add(std::string_view urls, Offer offer) {
  for_each_line(urls, [&](std::string_view line) {
    consider(line, offer);
    if (candidates_.size() == kCandidatesPerAdmit) admit(offer);
  });
  admit(offer);
  for (ShardId owner = 0; owner < forwarded_.size(); ++owner) forward(owner, offer);
  return offer.result;
}

inline std::optional<ShardId> Intake::other_owner(const UrlView& url) const {
  if (!crawl_.cluster) return std::nullopt;
  const ShardId owner = crawl_.cluster->owner(url.host());
  return owner == crawl_.cluster->self() ? std::nullopt : std::optional(owner);
}

void Intake::refuse(const Scope::Verdict& verdict, Offer& offer) {
  ++offer.result.refused.at(static_cast<std::size_t>(verdict.refusal));
  crawl_.tally.count_refusal(verdict.refusal);
  if (verdict.refusal == Refusal::kBlocked) crawl_.tally.count_blocked(verdict.label);
}

void Intake::consider(std::string_view line, Offer& offer) {
  const bool first_sight = offer.source != Source::kShard;
  crawl_.tally.discovered += first_sight ? 1 : 0;
  const std::optional<UrlView> written = parse_url(line, url_scratch_);
  if (!written) return refuse({Refusal::kInvalid}, offer);
  // Only the user's own credentials are used. A page's are dropped.
  const bool keep_credentials = offer.source != Source::kPage && !written->userinfo().empty();
  std::optional<UrlView> bare;  // Copying a view that was just written would stall every link.
  if (!written->userinfo().empty()) bare = without_userinfo(*written, bare_scratch_);
  const UrlView& url = bare ? *bare : *written;

  if (offer.source == Source::kPage && crawl_.settings.output.links &&
      !offer.model.parent.empty()) {
    crawl_.storage.links().append(offer.model.parent).append("\t").append(url.text).append("\n");
  }
  if (first_sight) {
    if (const auto verdict = crawl_.scope.refuses(url, offer.model)) return refuse(*verdict, offer);
    if (offer.model.seed && !offer.model.strayed) {
      crawl_.scope.add_root(url, offer.source == Source::kUser);
    }
    if (const std::optional<ShardId> owner = other_owner(url)) {
      if (keep_credentials && !crawl_.options.forward_credentials) {
        return refuse({Refusal::kCredentials}, offer);
      }
      forwarded_[*owner].append(keep_credentials ? written->text : url.text).push_back('\n');
      if (forwarded_[*owner].size() >= kSectionBytes) forward(*owner, offer);
      ++offer.result.forwarded;
      return;
    }
  }
  if (keep_credentials && !crawl_.options.accept_credentials) {
    return refuse({Refusal::kCredentials}, offer);  // They would go out to anyone who connects.
  }
  if (keep_credentials) crawl_.secrets.store_credentials(url.root(), written->userinfo());

  // Rules see the key, so that every spelling of a URL meets the same filter.
  const std::string_view key = dedup_key(url, crawl_.settings.url, key_scratch_);
  fingerprints_.push_back(crawl_.gate.fingerprint(key));
  if (!crawl_.settings.expiry.rules.empty()) expiring_.push_back(crawl_.gate.lifetime(key) ? 1 : 0);
  const std::string_view text = url.text.data() == line.data()
                                    ? url.text
                                    : std::string_view(rewritten_.emplace_back(url.text));
  candidates_.push_back({text.substr(0, url.path_begin), text.substr(url.path_begin)});
}

void Intake::admit(Offer& offer) {
  if (candidates_.empty()) return;
  admitted_.resize(candidates_.size());
  const std::size_t count = crawl_.gate.admit(fingerprints_, expiring_, admitted_);
  offer.result.admitted += count;
  offer.result.seen += candidates_.size() - count;
  crawl_.tally.admitted += count;

  if (count > 0) enqueue_admitted(offer);
  candidates_.clear();
  fingerprints_.clear();
  expiring_.clear();
  rewritten_.clear();
}

void Intake::enqueue_admitted(const Offer& offer) {
  const OriginIndex& index = crawl_.queues.index();
  runs_.clear();
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (admitted_[i] == 0) continue;
    if (runs_.empty() || candidates_[runs_.back().first].origin != candidates_[i].origin) {
      index.prefetch(runs_.emplace_back(Run{i, OriginIndex::hash(candidates_[i].origin)}).hash);
    }
    runs_.back().last = i;
  }
  for (Run& run : runs_) run.guess = index.find(run.hash, [](OriginId) { return true; });

  Entry entry = offer.model;
  for (std::size_t at = 0; at < runs_.size(); ++at) {
    look_ahead<Touches::kBack>(crawl_, at, [&](std::size_t steps) {
      return at + steps < runs_.size() ? runs_[at + steps].guess.value_or(kNoOrigin) : kNoOrigin;
    });
    const Run& run = runs_[at];
    const std::string_view name = candidates_[run.first].origin;
    const OriginId origin =
        run.guess && crawl_.queues[*run.guess].name == name ? *run.guess : crawl_.origin_id(name);
    entry.parent = shorten_parent(offer.model.parent, name);
    for (std::size_t i = run.first; i <= run.last; ++i) {
      if (admitted_[i] == 0) continue;
      entry.target = candidates_[i].target;
      entry.expiring = !expiring_.empty() && expiring_[i] != 0;
      crawl_.enqueue(origin, offer.lane, entry);
    }
  }
}

void Intake::forward(ShardId owner, const Offer& offer) {
  if (forwarded_[owner].empty()) return;
  share_roots();
  std::string section;
  Encoder out(section);
  out.number(static_cast<unsigned>(Section::kLinks)).number(offer.lane);
  out.text(offer.model.encoded()).text(forwarded_[owner]);
  crawl_.cluster->outbox().append(owner, section);
  forwarded_[owner].clear();
}

// Every shard passes on the roots that are new to it, ahead of its links. So a root always reaches
// a shard before any link that it brought into scope, whichever way that link came.
void Intake::share_roots() {
  if (!crawl_.cluster) return;
  for (Decoder in(crawl_.scope.take_unshared_roots()); !in.done();) {
    const std::string_view rest = in.rest();
    while (!in.done() && rest.size() - in.rest().size() < kSectionBytes) {
      in.number();
      in.text();
    }
    std::string section;
    Encoder out(section);
    out.number(static_cast<unsigned>(Section::kRoots));
    out.text(rest.substr(0, rest.size() - in.rest().size()));
    for (ShardId shard = 0; shard < forwarded_.size(); ++shard) {
      if (shard != crawl_.cluster->self()) crawl_.cluster->outbox().append(shard, section);
    }
  }
}

}  // namespace bloomfront
