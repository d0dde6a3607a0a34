#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "filter/bloom/file.h"
#include "filter/bloom/file_journal.h"
#include "filter/url/dedup_key.h"

namespace bloomfront {

// The directory of `dedup --state`, locked while this object lives. As a journal it holds what
// earlier runs committed and what this run's gate has admitted; only commit() makes a line seen
// for later runs. Thread-safety: commit() and sync() may overlap the calls of the journal.
class DedupState final : public Journal {
 public:
  // Throws std::invalid_argument if the directory was made for another way to compare lines.
  DedupState(const std::filesystem::path& directory, bool raw, const KeyRules& rules,
             std::optional<std::uint64_t> seed);

  [[nodiscard]] std::uint64_t seed() const { return head_.seed; }
  [[nodiscard]] std::filesystem::path snapshot() const { return directory_ / "filter"; }

  // Survives the death of the process.
  void commit(std::span<const Fingerprint> printed);
  // Makes the commits survive a restart of the machine too.
  void sync();

  void append(std::span<const Fingerprint> fingerprints) override { added_.append(fingerprints); }
  [[nodiscard]] std::uint64_t size() const override { return recalled_ + added_.size(); }
  [[nodiscard]] std::unique_ptr<Reader> read(std::uint64_t from, std::uint64_t to) override;

 private:
  struct Head {
    std::uint64_t seed = 0;
    std::uint64_t count = 0;
    std::uint64_t checksum = 0;
  };

  void read_head(std::optional<std::uint64_t> seed);
  void write_head();
  void verify_fingerprints();
  void add_to_head(std::span<const Fingerprint> fingerprints);
  [[noreturn]] void refuse_damage(const std::string& cause) const;

  std::filesystem::path directory_;
  std::string comparison_;
  File fingerprints_;
  Head head_;
  std::uint64_t synced_ = 0;
  std::uint64_t recalled_ = 0;
  FileJournal added_;
};

}  // namespace bloomfront
