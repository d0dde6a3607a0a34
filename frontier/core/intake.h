#pragma once

#include <deque>
#include <string>
#include <vector>

#include "frontier/core/crawl_state.h"

namespace bloomfront {

// `url` without "user:password@". The result may point into `scratch`.
[[nodiscard]] UrlView without_userinfo(const UrlView& url, std::string& scratch);

// The one way into the queues: canonical form, scope, then the gate or the owner's outbox.
class Intake {
 public:
  struct Result {
    std::uint64_t admitted = 0;
    std::uint64_t seen = 0;
    std::uint64_t forwarded = 0;
    RefusalCounts refused{};
  };

  explicit Intake(CrawlState& crawl);

  // `urls` has one a line. Seeds become roots of the scope.
  Result add_seeds(std::string_view urls, LaneId priority);
  // Each becomes an entry like `model`, whose parent is a whole URL.
  Result add_links(std::string_view urls, LaneId lane, const Entry& model);
  // The next attempt of an entry that passed the gate earlier in its redirect chain.
  void add_attempt(const UrlView& url, Entry entry);
  // A batch from another shard's outbox.
  void add_forwarded(std::string_view batch);
  // Tells the other shards of new roots.
  void end_batch() { share_roots(); }

 private:
  enum class Source : std::uint8_t { kUser, kPage, kShard };
  struct Offer {
    Source source;
    LaneId lane;
    const Entry& model;
    Result result = {};
  };
  struct Candidate {
    std::string_view origin;
    std::string_view target;
  };
  // Admitted candidates in a row that share an origin.
  struct Run {
    std::size_t first = 0;
    OriginIndex::Hash hash = 0;
    std::size_t last = 0;
    std::optional<OriginId> guess = {};  // By the hash alone.
  };

  Result add(std::string_view urls, Offer offer);
  void consider(std::string_view line, Offer& offer);
  [[nodiscard]] std::optional<ShardId> other_owner(const UrlView& url) const;
  void refuse(const Scope::Verdict& verdict, Offer& offer);
  void admit(Offer& offer);
  void enqueue_admitted(const Offer& offer);
  void forward(ShardId owner, const Offer& offer);
  void share_roots();

  CrawlState& crawl_;
  std::vector<Candidate> candidates_;
  std::vector<Run> runs_;
  std::vector<Fingerprint> fingerprints_;
  std::vector<std::uint8_t> expiring_;
  std::vector<std::uint8_t> admitted_;
  std::deque<std::string> rewritten_;  // Candidates that did not come in canonical form.
  std::vector<std::string> forwarded_;
  std::string url_scratch_;
  std::string bare_scratch_;
  std::string key_scratch_;
};

}  // namespace bloomfront
