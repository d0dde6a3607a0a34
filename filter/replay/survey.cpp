#include "filter/replay/survey.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bloomfront {
namespace {

constexpr std::size_t kMostHosts = 200'000;
constexpr std::size_t kMostParameters = 200;
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kSurveyRows = 10;

std::uint64_t survey_hash(std::string_view text) { return fingerprint_of(text, 0).low; }

template <typename Map>
void forget_rarer_half(Map& map) {
  // The key breaks ties, so that exactly half goes, and the same half on every run.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranks;
  ranks.reserve(map.size());
  for (const auto& [key, entry] : map) ranks.emplace_back(entry.uses, key);
  const auto middle = ranks.begin() + ranks.size() / 2;
  std::nth_element(ranks.begin(), middle, ranks.end());
  for (auto rank = ranks.begin(); rank != middle; ++rank) map.erase(rank->second);
}

template <typename Row, typename Before>
void keep_top_rows(std::vector<Row>& rows, Before before) {
  const auto end = rows.begin() + std::min(rows.size(), kSurveyRows);
  std::partial_sort(rows.begin(), end, rows.end(), before);
  rows.erase(end, rows.end());
}

}  // namespace

void DistinctSample::insert(std::uint64_t hash) {
  hashes_.insert(hash);
  if (hashes_.size() <= limit_) return;
  threshold_ /= 2;
  absl::erase_if(hashes_, [&](std::uint64_t kept) { return kept > threshold_; });
}

double DistinctSample::count() const {
  return std::ldexp(static_cast<double>(hashes_.size()), std::countl_zero(threshold_));
}

double DistinctSample::margin() const {
  return threshold_ == UINT64_MAX ? 0 : 3 * count() / std::sqrt(hashes_.size() + 1);
}

double DistinctSample::share_in(const DistinctSample& other) const {
  double comparable = 0;
  double shared = 0;
  for (const std::uint64_t hash : hashes_) {
    comparable += hash <= other.threshold_;
    shared += other.hashes_.contains(hash);
  }
  return shared == 0 ? 0 : shared / comparable;
}

void Survey::add(std::span<const UrlView> urls) {
  add_hosts(urls);
  for (const UrlView& url : urls) add_query(url);
}

void Survey::add_hosts(std::span<const UrlView> urls) {
  host_hashes_.clear();
  for (const UrlView& url : urls) host_hashes_.push_back(survey_hash(url.host()));
  for (std::size_t i = 0; i < urls.size(); ++i) {
    if (i + kLookAhead < urls.size()) hosts_.prefetch(host_hashes_[i + kLookAhead]);
    if (hosts_[host_hashes_[i]].uses++ > 0) continue;
    name_host(host_hashes_[i], urls[i].host().substr(0, kLongestName));
    if (hosts_.size() > kMostHosts) forget_rarer_hosts();
  }
}

void Survey::name_host(std::uint64_t hash, std::string_view name) {
  host_names_.push_back({hash, static_cast<std::uint32_t>(host_text_.size()),
                         static_cast<std::uint32_t>(name.size())});
  host_text_ += name;
}

void Survey::forget_rarer_hosts() {
  forget_rarer_half(hosts_);
  forgot_hosts_ = true;
  const std::string text = std::exchange(host_text_, {});
  for (const auto& [hash, begin, size] : std::exchange(host_names_, {})) {
    if (hosts_.contains(hash)) name_host(hash, std::string_view(text).substr(begin, size));
  }
}

void Survey::list_top_hosts(ReplayReport& report) const {
  std::vector<std::pair<std::uint64_t, std::string_view>> rows;
  rows.reserve(host_names_.size());
  for (const auto& [hash, begin, size] : host_names_) {
    rows.emplace_back(hosts_.at(hash).uses, std::string_view(host_text_).substr(begin, size));
  }
  keep_top_rows(rows, [](const auto& left, const auto& right) {
    return std::tie(right.first, left.second) < std::tie(left.first, right.second);
  });
  for (const auto& [uses, name] : rows) report.hosts.push_back({std::string(name), uses});
}

// A URL's hash is the sum of those of its parts, so that leaving one out is a subtraction.
void Survey::add_query(const UrlView& url) {
  std::uint64_t whole = survey_hash(url.text.substr(0, url.query_begin));
  pairs_.clear();
  for (std::string_view rest = url.query(); !rest.empty();) {
    const std::string_view pair = rest.substr(1, rest.find('&', 1) - 1);
    rest.remove_prefix(pair.size() + 1);
    if (pair.empty()) continue;
    const std::size_t equals = pair.find('=');
    const std::string_view name = pair.substr(0, equals == pair.npos ? 0 : equals);
    pairs_.push_back({survey_hash(name), survey_hash(pair), name});
    whole += pairs_.back().hash;
  }
  all_.add(whole);
  std::sort(pairs_.begin(), pairs_.end(),
            [](const Pair& left, const Pair& right) { return left.name_hash < right.name_hash; });
  for (auto pair = pairs_.begin(); pair != pairs_.end();) {
    if (parameters_.size() > kMostParameters) forget_rarer_half(parameters_);
    Parameter& parameter = parameters_[pair->name_hash];
    if (parameter.uses++ == 0) parameter.name = pair->name.substr(0, kLongestName);
    std::uint64_t without = whole;
    for (const auto name = pair->name_hash; pair != pairs_.end() && pair->name_hash == name;
         ++pair) {
      without -= pair->hash;
    }
    parameter.with.add(whole);
    parameter.without.add(without);
  }
}

void Survey::fill_in(ReplayReport& report) const {
  list_top_hosts(report);
  if (forgot_hosts_) {
    report.notes.push_back("the logs have over " + format_count(kMostHosts) +
                           " hosts, so a host's count may leave out its earliest URLs");
  }
  for (const auto& [key, parameter] : parameters_) {
    // URLs that the log also has without the parameter would vanish altogether.
    const double kept_share = 1 - parameter.without.share_in(all_);
    const double extra = parameter.with.count() - parameter.without.count() * kept_share;
    const double margin = std::hypot(parameter.with.margin(), parameter.without.margin());
    report.parameters.push_back(
        {parameter.name, static_cast<std::uint64_t>(parameter.with.count()),
         static_cast<std::uint64_t>(extra > margin ? std::round(extra) : 0)});
  }
  keep_top_rows(report.parameters, [](const ParameterCount& left, const ParameterCount& right) {
    return std::tie(right.extra, right.distinct, left.name) <
           std::tie(left.extra, left.distinct, right.name);
  });
}

}  // namespace bloomfront
