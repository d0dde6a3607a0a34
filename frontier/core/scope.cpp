#include "frontier/core/scope.h"

#include <absl/container/inlined_vector.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "filter/bloom/fingerprint.h"
#include "filter/url/byte_vector.h"
#include "filter/url/host.h"
#include "frontier/core/origin.h"

namespace bloomfront {

namespace {

using Span = Settings::Scope::Span;

bool names_an_address(std::string_view host) {
  // A canonical address ends in a digit or a bracket, which few names do.
  return host == "localhost" || (host.back() < 'a' && is_ip_address(host));
}

std::size_t count_slashes(std::string_view path) {
  // A test gives -1 in each lane that holds, and the multiplication adds up eight bytes.
  const auto count = [](bytes::Vector vector) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(-(vector == '/'));
    return (halves[0] + halves[1]) * 0x0101'0101'0101'0101 >> 56;
  };
  std::size_t total = 0;
  for (; path.size() >= bytes::kLanes; path.remove_prefix(bytes::kLanes)) {
    total += count(bytes::load(path.data()));
  }
  return total + count(bytes::load_short(path));
}

}  // namespace

// Any number of patterns, tested in one pass.
class Scope::Patterns {
 public:
  static std::unique_ptr<Patterns> compile(const std::vector<std::string>& patterns) {
    if (patterns.empty()) return nullptr;
    std::string any;
    for (const std::string& pattern : patterns)
      any += (any.empty() ? "(?:" : "|(?:") + pattern + ')';
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(64 << 20);
    return std::make_unique<Patterns>(any, options);
  }

  Patterns(const std::string& any, const RE2::Options& options) : any_(any, options) {
    if (!any_.ok()) throw std::invalid_argument("scope.include or scope.exclude: " + any_.error());
  }
  [[nodiscard]] bool match(std::string_view url) const { return RE2::PartialMatch(url, any_); }

 private:
  RE2 any_;
};

Scope::Scope(const Settings::Scope& settings, std::vector<Blocklist> blocklists, std::uint64_t seed,
             Storage& storage)
    : settings_(settings),
      blocklists_(std::move(blocklists)),
      seed_(seed),
      storage_(storage),
      include_(Patterns::compile(settings.include)),
      exclude_(Patterns::compile(settings.exclude)) {
  storage_.scan(Table::kScopeRoots, [&](std::string_view, std::string_view roots) {
    add_roots(roots);
    new_roots_.clear();
    return true;
  });
}

Scope::~Scope() = default;

std::uint64_t Scope::hash(std::string_view text) const { return fingerprint_of(text, seed_).low; }

std::uint64_t Scope::site_of(const UrlView& url) const {
  const std::string_view site = url.host_and_port();
  return hash(site.starts_with("www.") ? site.substr(4) : site);
}

bool Scope::spelt_out(std::string_view origin) const {
  return !addresses_.empty() && names_an_address(host_of(origin)) &&
         addresses_.contains(hash(address_of(origin)));
}

void Scope::add_root(const UrlView& url, bool spelt_out) {
  const std::uint64_t site = site_of(url);
  const auto directory = [&] { return url.path().substr(0, url.path().rfind('/') + 1); };
  bool added = sites_.insert(site).second;
  if (added && settings_.span == Span::kDomain)
    domains_.insert(hash(registrable_domain(url.host())));
  if (settings_.span == Span::kPrefix && !under_prefix(site, directory())) {
    prefixes_.insert(fingerprint_of(directory(), site).low);
    added = true;
  }
  if (spelt_out && names_an_address(url.host())) {
    added |= addresses_.insert(hash(address_of(url.root()))).second;
  }
  if (!added) return;
  last_.name.clear();
  Encoder(new_roots_)
      .number(spelt_out ? 1 : 0)
      .text(url.text.substr(0, url.path_begin + directory().size()));
}

void Scope::add_roots(std::string_view roots) {
  std::string scratch;
  for (Decoder in(roots); !in.done();) {
    const bool spelt_out = in.number() != 0;
    if (const auto url = parse_url(in.text(), scratch)) add_root(*url, spelt_out);
  }
}

std::string_view Scope::take_unshared_roots() {
  return std::string_view(new_roots_).substr(std::exchange(shared_bytes_, new_roots_.size()));
}

void Scope::end_batch() {
  shared_bytes_ = 0;
  if (!new_roots_.empty()) storage_.put(Key(Table::kScopeRoots, {storage_.batch()}), new_roots_);
  new_roots_.clear();
}

bool Scope::under_prefix(std::uint64_t site, std::string_view path) const {
  for (std::size_t slash = 0; slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    if (prefixes_.contains(fingerprint_of(path.substr(0, slash + 1), site).low)) return true;
  }
  return false;
}

bool Scope::repeats_segments(std::string_view path) const {
  const std::size_t limit = settings_.max_repeated_segments;
  if (count_slashes(path) <= limit) return false;
  absl::InlinedVector<std::string_view, 16> segments;
  std::array<std::uint32_t, 16> of_size{};
  std::size_t most_of_one_size = 0;
  while (!path.empty()) {
    const std::size_t size = bytes::find<2>(path, 1, [](bytes::Vector v) { return v == '/'; });
    segments.push_back(path.substr(0, size));
    path.remove_prefix(size);
    most_of_one_size = std::max<std::size_t>(most_of_one_size, ++of_size[size % of_size.size()]);
  }
  if (most_of_one_size <= limit) return false;
  std::sort(segments.begin(), segments.end());
  for (std::size_t i = limit; i < segments.size(); ++i) {
    if (segments[i] == segments[i - limit]) return true;
  }
  return false;
}

const Scope::LastOrigin& Scope::origin_facts(const UrlView& url) {
  if (last_.name == url.root()) return last_;
  last_.name = url.root();
  last_.site = site_of(url);
  last_.in_span =
      settings_.span == Span::kAny || sites_.contains(last_.site) ||
      (settings_.span == Span::kDomain && domains_.contains(hash(registrable_domain(url.host()))));
  last_.blocked.reset();
  for (const Blocklist& list : blocklists_) {
    if (!last_.blocked) last_.blocked = list.label_of_host(url.host());
  }
  return last_;
}

std::optional<Scope::Verdict> Scope::refuses(const UrlView& url, const Entry& entry) {
  const bool any_path = entry.seed || entry.sitemap;
  if (!entry.seed || !blocklists_.empty()) {
    const LastOrigin& origin = origin_facts(url);
    if ((!entry.seed && !origin.in_span) ||
        (!any_path && settings_.span == Span::kPrefix && !under_prefix(origin.site, url.path()))) {
      return Verdict{Refusal::kOutOfSpan};
    }
    for (const Blocklist& list : blocklists_) {
      if (!list.has_url_entries()) continue;
      if (const auto label = list.label_of_url_entry(url))
        return Verdict{Refusal::kBlocked, *label};
    }
    if (origin.blocked) return Verdict{Refusal::kBlocked, *origin.blocked};
  }
  if (settings_.max_depth && entry.depth > *settings_.max_depth) return Verdict{Refusal::kTooDeep};
  if (url.text.size() > settings_.max_url_length) return Verdict{Refusal::kTooLong};
  if (repeats_segments(url.path())) return Verdict{Refusal::kRepeatedSegments};
  if (exclude_ && exclude_->match(url.text)) return Verdict{Refusal::kExcluded};
  if (include_ && !any_path && !include_->match(url.text)) return Verdict{Refusal::kNotIncluded};
  return std::nullopt;
}

std::string Scope::explain(const Verdict& verdict, const UrlView& url) const {
  std::string rule(describe(verdict.refusal));
  if (!verdict.label.empty()) rule.append(": ").append(verdict.label);
  if (verdict.refusal != Refusal::kExcluded) return rule;
  for (const std::string& pattern : settings_.exclude) {
    if (RE2::PartialMatch(url.text, pattern)) return rule.append(": ").append(pattern);
  }
  return rule;
}

}  // namespace bloomfront
