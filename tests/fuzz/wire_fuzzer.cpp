// Input: events for a frontier that has one worker and two seeds. Each is a byte that chooses what
// happens, a byte of length, and that many bytes of a message.
#include <deque>
#include <map>

#include "config/configuration.h"
#include "filter/bloom/file_journal.h"
#include "frontier/core/frontier.h"
#include "tests/fuzz/fuzzing.h"

namespace bloomfront::fuzzing {
namespace {

using namespace std::chrono_literals;

// Opening RocksDB for each input would allow a hundred inputs a second.
class MemoryStorage final : public Storage {
 public:
  bool get(std::string_view key, std::string& value) override {
    const auto found = stored_.find(key);
    if (found != stored_.end()) value = found->second;
    return found != stored_.end();
  }
  void get_many(std::span<const Key> keys, const Found& found) override {
    std::string value;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (get(keys[i], value)) found(i, value);
    }
  }
  void scan(std::string_view from, std::string_view to, const Visit& visit) override {
    for (auto at = stored_.lower_bound(from); at != stored_.end() && at->first < to; ++at) {
      if (!visit(at->first, at->second)) return;
    }
  }
  void put(std::string_view key, std::string_view value) override {
    writes_.emplace_back(key, value);
  }
  void erase(std::string_view key) override { writes_.emplace_back(key, std::nullopt); }
  [[nodiscard]] std::uint64_t batch() const override { return batch_; }
  void log(std::string_view record) override { log_[batch_] = record; }
  void keep_log_from(std::uint64_t batch) override {
    log_.erase(log_.begin(), log_.lower_bound(batch));
  }
  void read_log(const std::function<void(std::uint64_t, std::string_view)>& visit) override {
    for (const auto& [batch, record] : log_) visit(batch, record);
  }
  std::string& records() override { return output_; }
  std::string& links() override { return output_; }

  void commit() {
    for (auto& [key, value] : writes_) {
      stored_.erase(key);
      if (value) stored_.emplace(key, std::move(*value));
    }
    writes_.clear();
    ++batch_;
  }

 private:
  std::map<std::string, std::string, std::less<>> stored_;
  std::vector<std::pair<std::string, std::optional<std::string>>> writes_;
  std::map<std::uint64_t, std::string> log_;
  std::uint64_t batch_ = 1;
  std::string output_;
};

Settings chosen_settings(unsigned choice) {
  static const Settings defaults = default_settings();
  Settings settings = defaults;
  settings.filter.capacity = 1000;
  settings.filter.seed = 1;
  settings.politeness.delay = 0s;
  settings.politeness.robots = (choice & 1) != 0;
  settings.output.links = true;
  if ((choice & 2) != 0) settings.scope.span = Settings::Scope::Span::kAny;
  if ((choice & 4) != 0) settings.scope.max_depth = 2;
  if ((choice & 8) != 0) settings.politeness.host_connections = 4;
  if ((choice & 16) != 0) settings.politeness.group = Settings::Politeness::Group::kDomain;
  if ((choice & 32) != 0) settings.expiry.rules = {{1min, "/a"}};
  return settings;
}

class FuzzedCrawl {
 public:
  explicit FuzzedCrawl(unsigned choice) : settings_(chosen_settings(choice)) { restart(); }

  void happen(unsigned choice, std::string_view bytes) {
    const std::chrono::milliseconds pause[] = {0s, 0s, 0s, 0s, 1s, 5s, 20s, 20min};
    now_ = {now_.steady + pause[choice >> 3 & 7], now_.wall + pause[choice >> 3 & 7]};
    // Random bytes would never name a session or a lease, so most events put valid ones first.
    // Of two protobuf messages in a row, the second's fields override the first's.
    wire::Request request = next_request();
    wire::Report report;
    switch (choice & 7) {
      case 0:
        return send(std::string(bytes));
      case 1:
        return send(request.SerializeAsString().append(bytes));
      case 2:
        return restart();
      default:
        if (choice % 8 > 3 && !leases_.empty()) {
          report.set_lease(leases_.front());
          leases_.pop_front();
          report.set_status(200);
          if (!report.MergeFromString(std::string(bytes))) return;
          *request.mutable_exchange()->add_reports() = report;
          bytes = {};
        }
        if (!leases_.empty() && (choice & 64) != 0)
          request.mutable_exchange()->add_fetched(leases_.front());
        if (!leases_.empty() && (choice & 128) != 0)
          request.mutable_exchange()->add_throttled(leases_.back());
        return exchange(request, bytes);
    }
  }

 private:
  wire::Request next_request() {
    wire::Request request;
    request.set_version(wire::VERSION_CURRENT);
    request.set_id(++requests_);
    return request;
  }

  // Whatever clients made the frontier store, it must be able to read back.
  void restart() {
    frontier_.emplace(settings_, RunOptions{.keep_running = true}, storage_, journal_, now_);
    frontier_->add_seeds("http://a.test/\nhttps://b.test/a\n", 0, now_);
    frontier_->end_seeds();
    leases_.clear();
    wire::Request hello = next_request();
    hello.mutable_hello();
    send(hello.SerializeAsString());
    exchange(next_request(), {});
  }

  void exchange(wire::Request request, std::string_view more) {
    request.mutable_exchange()->set_session(session_);
    request.mutable_exchange()->set_capacity(8);
    send(request.SerializeAsString().append(more));
  }

  void send(const std::string& bytes) {
    frontier_->receive("client", bytes, now_);
    const Effects& effects = frontier_->settle(now_);
    storage_.commit();
    for (const Outgoing& outgoing : effects.replies) {
      wire::Reply reply;
      require(reply.ParseFromString(outgoing.bytes), "each reply is a Reply");
      if (reply.has_welcome()) session_ = reply.welcome().session();
      for (const wire::Lease& lease : reply.work().leases()) {
        std::string scratch;
        const auto url = parse_url(lease.url(), scratch);
        require(url && url->text == lease.url(), "a lease holds a canonical URL");
        for (const std::string& header : lease.secret_headers()) require_one_line(header);
        require_one_line(lease.if_none_match());
        require_one_line(lease.if_modified_since());
        leases_.push_back(lease.id());
      }
    }
  }

  static void require_one_line(std::string_view header) {
    require(header.find_first_of("\r\n") == std::string_view::npos, "a header stays on its line");
  }

  Settings settings_;
  Now now_{Instant(24h), WallTime(24h * 20'000)};
  MemoryStorage storage_;
  FileJournal journal_;
  std::optional<Frontier> frontier_;
  std::uint64_t requests_ = 0;
  std::uint64_t session_ = 0;
  std::deque<std::uint64_t> leases_;
};

}  // namespace

void run(std::string_view input) {
  FuzzedCrawl crawl(take_choice(input));
  while (!input.empty()) {
    const unsigned choice = take_choice(input);
    const unsigned size = take_choice(input);
    const std::string_view bytes = input.substr(0, size);
    input.remove_prefix(bytes.size());
    crawl.happen(choice, bytes);
  }
}

}  // namespace bloomfront::fuzzing
