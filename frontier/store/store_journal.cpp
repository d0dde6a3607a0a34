#include "frontier/store/store_journal.h"

#include <algorithm>
#include <utility>

namespace bloomfront {
namespace {

class StoredRuns final : public Journal::Reader {
 public:
  // `unstored` follows the range [from, to).
  StoredRuns(const Database& database, std::uint64_t from, std::uint64_t to,
             std::vector<Fingerprint> unstored)
      : database_(database), next_(from), end_(to), unstored_(std::move(unstored)) {}

  std::span<const Fingerprint> next() override {
    constexpr std::size_t kRunLength = 1 << 16;
    run_.clear();
    if (next_ >= end_) return run_ = std::exchange(unstored_, {});
    const auto take = [&](std::string_view key, std::string_view bytes) {
      const std::uint64_t first = Key::part(key, 0);
      const std::uint64_t last = std::min(end_, first + bytes.size() / sizeof(Fingerprint));
      if (first > next_ || last <= next_) return false;
      const std::size_t held = run_.size();
      run_.resize(held + (last - next_));
      bytes.copy(reinterpret_cast<char*>(&run_[held]), (last - next_) * sizeof(Fingerprint),
                 (next_ - first) * sizeof(Fingerprint));
      next_ = last;
      return run_.size() < kRunLength;
    };
    database_.scan(Key(Table::kJournal, {next_}), Key(Table::kJournal, {end_}), take, true);
    if (run_.empty()) throw std::runtime_error("the store is damaged: its journal has a gap");
    return run_;
  }

 private:
  const Database& database_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::vector<Fingerprint> unstored_;
  std::vector<Fingerprint> run_;
};

}  // namespace

std::unique_ptr<Journal::Reader> StoreJournal::read(std::uint64_t from, std::uint64_t to) {
  const auto unstored = [&](std::uint64_t index) {
    return pending_.begin() + static_cast<std::ptrdiff_t>(std::max(index, stored_) - stored_);
  };
  return std::make_unique<StoredRuns>(database_, from, std::min(to, stored_),
                                      std::vector(unstored(from), unstored(to)));
}

void StoreJournal::end_batch() {
  if (pending_.empty()) return;
  database_.put(Key(Table::kJournal, {stored_}), {reinterpret_cast<const char*>(pending_.data()),
                                                  pending_.size() * sizeof(Fingerprint)});
  stored_ += pending_.size();
  pending_.clear();
}

}  // namespace bloomfront
