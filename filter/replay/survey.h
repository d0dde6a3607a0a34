#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "filter/replay/look_ahead.h"
#include "filter/replay/replay_report.h"
#include "filter/url/url.h"

namespace bloomfront {

// Counts distinct hashes exactly up to a limit, and past it from those below a falling threshold.
class DistinctSample {
 public:
  explicit DistinctSample(std::size_t limit = 7000) : limit_(limit) {}

  void add(std::uint64_t hash) {
    if (hash <= threshold_) insert(hash);
  }
  [[nodiscard]] double count() const;
  // How far count() may be off, at three standard errors.
  [[nodiscard]] double margin() const;
  // The share of these hashes that `other` has too.
  [[nodiscard]] double share_in(const DistinctSample& other) const;

 private:
  void insert(std::uint64_t hash);

  std::size_t limit_;
  std::uint64_t threshold_ = UINT64_MAX;
  absl::flat_hash_set<std::uint64_t, AlreadyHashed> hashes_;
};

// Where a log's URLs come from, in bounded memory: when there are too many hosts or parameters,
// the rarer half is forgotten.
class Survey {
 public:
  void add(std::span<const UrlView> urls);
  void fill_in(ReplayReport& report) const;

 private:
  struct Host {
    std::uint64_t uses = 0;
  };
  struct HostName {
    std::uint64_t hash = 0;
    std::uint32_t begin = 0;  // In `host_text_`.
    std::uint32_t size = 0;
  };
  struct Parameter {
    std::uint64_t uses = 0;
    std::string name;
    DistinctSample with;
    DistinctSample without;  // The same URLs, were it dropped.
  };
  struct Pair {
    std::uint64_t name_hash = 0;
    std::uint64_t hash = 0;
    std::string_view name;
  };

  void add_hosts(std::span<const UrlView> urls);
  void name_host(std::uint64_t hash, std::string_view name);
  void forget_rarer_hosts();
  void list_top_hosts(ReplayReport& report) const;
  void add_query(const UrlView& url);

  absl::flat_hash_map<std::uint64_t, Host, AlreadyHashed> hosts_;
  std::vector<HostName> host_names_;  // Apart, to keep `hosts_` in cache.
  std::string host_text_;
  absl::flat_hash_map<std::uint64_t, Parameter, AlreadyHashed> parameters_;
  DistinctSample all_{100'000};
  std::vector<std::uint64_t> host_hashes_;
  std::vector<Pair> pairs_;
  bool forgot_hosts_ = false;
};

}  // namespace bloomfront
