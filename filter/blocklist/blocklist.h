#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "filter/bloom/units.h"
#include "filter/url/url.h"

namespace bloomfront {

// Hosts and URLs to stay off, in a few bytes each. A host covers its subdomains; a URL covers
// itself under http and https. A listed entry is never missed, and any other matches by chance
// once in 2^fingerprint_bits look-ups. Copies share their data, and any thread may query.
class Blocklist {
 public:
  // Receives lines for the user about what was passed over.
  using Warn = std::function<void(const std::string&)>;
  // Empty for an entry without one. Valid as long as the list is.
  using Label = std::string_view;

  // Maps a compiled list, or compiles a plain one. Throws if it is unreadable, empty or damaged.
  static Blocklist open(const std::filesystem::path& path, const Warn& warn = {});
  // A plain list, "-" for standard input. Fingerprints have 8, 16 or 32 bits.
  static Blocklist compile(const std::filesystem::path& list, std::uint32_t fingerprint_bits,
                           const Warn& warn = {});
  void save(const std::filesystem::path& path) const;

  // None if the URL is not listed. The most specific entry gives the label.
  [[nodiscard]] std::optional<Label> label_of(const UrlView& url) const;
  // The two halves of label_of(), for callers that remember the answer for a host.
  [[nodiscard]] std::optional<Label> label_of_host(std::string_view canonical_host) const;
  [[nodiscard]] std::optional<Label> label_of_url_entry(const UrlView& url) const;
  [[nodiscard]] bool has_url_entries() const;

  // Calls `listed` for each line of a plain list that names something which this list holds.
  using Listed = std::function<void(std::string_view line, Label label)>;
  struct Checked {
    std::uint64_t entries = 0;
    std::uint64_t not_understood = 0;
  };
  [[nodiscard]] Checked check(const std::filesystem::path& list, const Listed& listed,
                              const Warn& warn = {}) const;

  struct Summary {
    std::uint64_t entries = 0;  // Distinct ones.
    std::uint64_t labels = 0;
    std::uint32_t fingerprint_bits = 0;
    Bytes bytes;
    // Known only for a list that was compiled just now.
    std::uint64_t repeats = 0;
    std::uint64_t second_labels = 0;
    std::uint64_t not_understood = 0;  // Lines.
  };
  [[nodiscard]] Summary summary() const;

 private:
  struct Contents;
  explicit Blocklist(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace bloomfront
