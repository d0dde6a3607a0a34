#include "filter/replay/dedup_state.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <utility>

#include "filter/bloom/checked_file.h"
#include "filter/bloom/options.h"

namespace bloomfront {
namespace {

constexpr FileFormat kDedupHeadFormat{"BFDEDUP\n", 1, "dedup state"};
constexpr std::uint64_t kFingerprintsARead = 8192;

// As the flags that choose it, so that a refusal can say what to give.
std::string describe_comparison(bool raw, const KeyRules& rules) {
  if (raw) return "text, with --raw";
  std::string flags = rules.sort_query ? " --url.sort-query true" : "";
  for (const std::string& name : std::set(rules.drop_params.begin(), rules.drop_params.end())) {
    flags += " --url.drop-param " + name;
  }
  return flags.empty() ? "URLs, with no url.* rules" : "URLs, with" + flags;
}

File open_locked(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) throw std::system_error(error, "cannot make the directory " + directory.string());
  File file(directory / "fingerprints", O_RDWR | O_CREAT);
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) file.fail("lock");
    throw std::runtime_error(directory.string() +
                             " is in use by another dedup; wait for it, or give another --state");
  }
  return file;
}

std::string first_line_of(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// The entries [from, to) of the file, and then those of `rest`.
class RecalledReader final : public Journal::Reader {
 public:
  RecalledReader(const File& file, std::uint64_t from, std::uint64_t to,
                 std::unique_ptr<Reader> rest = nullptr)
      : file_(file), from_(from), to_(to), rest_(std::move(rest)) {}

  std::span<const Fingerprint> next() override {
    if (from_ == to_ && rest_) return rest_->next();
    run_.resize(std::min(kFingerprintsARead, to_ - from_));
    file_.read_at(from_ * sizeof(Fingerprint), run_.data(), run_.size() * sizeof(Fingerprint));
    from_ += run_.size();
    return run_;
  }

 private:
  const File& file_;
  std::uint64_t from_;
  std::uint64_t to_;
  std::unique_ptr<Reader> rest_;
  std::vector<Fingerprint> run_;
};

}  // namespace

DedupState::DedupState(const std::filesystem::path& directory, bool raw, const KeyRules& rules,
                       std::optional<std::uint64_t> seed)
    : directory_(directory),
      comparison_(describe_comparison(raw, rules)),
      fingerprints_(open_locked(directory)),
      added_(directory) {
  const std::string boot = first_line_of("/proc/sys/kernel/random/boot_id");
  if (std::filesystem::exists(directory_ / "head")) {
    read_head(seed);
    // After a restart of the machine, the lines of unsynced entries may never have reached a disk.
    if (boot.empty() || first_line_of(directory_ / "boot") != boot) {
      fingerprints_.shorten_to(head_.count * sizeof(Fingerprint));
    }
    verify_fingerprints();
  } else if (fingerprints_.size() > 0 || std::filesystem::exists(snapshot())) {
    refuse_damage("its file \"head\" is missing");
  } else {
    head_.seed = seed.value_or(random_seed());
    write_head();
  }
  File(directory_ / "boot", O_WRONLY | O_CREAT).write_at(0, boot.data(), boot.size());
}

void DedupState::read_head(std::optional<std::uint64_t> seed) {
  std::string contents;
  try {
    contents = read_checked_file(directory_ / "head", kDedupHeadFormat);
  } catch (const DamagedFileError& error) {
    refuse_damage(error.what());
  }
  if (contents.size() < sizeof head_) refuse_damage("its file \"head\" is too short");
  std::memcpy(static_cast<void*>(&head_), contents.data(), sizeof head_);
  if (const std::string stored = contents.substr(sizeof head_); stored != comparison_) {
    throw std::invalid_argument(fmt::format(
        "{} remembers {}, but this run compares {}; do the same, or give another --state",
        directory_.string(), stored, comparison_));
  }
  if (seed && *seed != head_.seed) {
    throw std::invalid_argument(fmt::format(
        "{} was made with another filter.seed; leave that setting out, or give another --state",
        directory_.string()));
  }
}

void DedupState::write_head() {
  std::string contents(reinterpret_cast<const char*>(&head_), sizeof head_);
  write_checked_file(directory_ / "head", kDedupHeadFormat, contents + comparison_);
  synced_ = head_.count;
}

// Entries past the head's count are those of a run that was killed. They need no checksum: a
// damaged one matches no line, so at worst a line is printed again.
void DedupState::verify_fingerprints() {
  const Head stored = std::exchange(head_, Head{.seed = head_.seed});
  synced_ = stored.count;
  recalled_ = fingerprints_.size() / sizeof(Fingerprint);
  if (recalled_ < stored.count) refuse_damage("its file \"fingerprints\" is cut short");
  for (const std::uint64_t end : {stored.count, recalled_}) {
    RecalledReader reader(fingerprints_, head_.count, end);
    while (head_.count < end) add_to_head(reader.next());
    if (end == stored.count && head_.checksum != stored.checksum) {
      refuse_damage("its file \"fingerprints\" fails its checksum");
    }
  }
}

void DedupState::add_to_head(std::span<const Fingerprint> fingerprints) {
  // A sum can be continued by the next run, which the state of a running hash could not.
  for (const Fingerprint& entry : fingerprints) {
    const std::string_view bytes(reinterpret_cast<const char*>(&entry), sizeof entry);
    head_.checksum += fingerprint_of(bytes, head_.count++).low;
  }
}

void DedupState::commit(std::span<const Fingerprint> printed) {
  fingerprints_.write_at(head_.count * sizeof(Fingerprint), printed.data(), printed.size_bytes());
  add_to_head(printed);
}

void DedupState::sync() {
  if (head_.count == synced_) return;
  fingerprints_.sync();
  write_head();
}

std::unique_ptr<Journal::Reader> DedupState::read(std::uint64_t from, std::uint64_t to) {
  return std::make_unique<RecalledReader>(
      fingerprints_, std::min(from, recalled_), std::min(to, recalled_),
      added_.read(std::max(from, recalled_) - recalled_, std::max(to, recalled_) - recalled_));
}

void DedupState::refuse_damage(const std::string& cause) const {
  throw DamagedFileError(fmt::format(
      "the dedup state {} cannot be used: {}; restore it from a copy, or remove it to start afresh",
      directory_.string(), cause));
}

}  // namespace bloomfront
