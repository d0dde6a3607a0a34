#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <stdexcept>

#include "filter/blocklist/contents.h"
#include "filter/blocklist/list_reader.h"

namespace bloomfront {
namespace {

constexpr std::uint64_t kShownSecondLabels = 5;

// The entries of a list as it is read. One without labels keeps only its fingerprints.
struct Gathered {
  struct Labelled {
    std::size_t index;
    std::uint64_t line;
    std::size_t name_end;  // In `names`.
  };

  void add(const ListReader::Item& item) {
    keys.push_back(item.entry.key());
    kinds.add(item.entry);
    if (item.label.empty()) return;
    values.resize(keys.size() - 1);
    values.push_back(number_of(item.label));
    names += item.entry.url ? item.entry.url->text : item.entry.host;
    labelled.push_back({keys.size() - 1, item.number, names.size()});
  }

  std::uint32_t number_of(std::string_view written) {
    if (const auto known = numbers.find(absl::string_view(written.data(), written.size()));
        known != numbers.end()) {
      return known->second;
    }
    const auto [entry, is_new] = numbers.try_emplace(shown_text(written), labels.size());
    if (is_new) labels.push_back(entry->first);
    return entry->second;
  }

  // The finished table tells which label each entry kept, so no exact set is needed.
  std::uint64_t report_second_labels(const FuseTable& table, const std::string& list,
                                     const Blocklist::Warn& warn) const {
    std::vector<std::uint32_t> kept(values.size());
    table.find(std::span(keys).first(kept.size()), kept);
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < labelled.size(); ++i) {
      const Labelled& entry = labelled[i];
      if (kept[entry.index] == values[entry.index]) continue;
      if (++count > kShownSecondLabels || !warn) continue;
      const std::size_t start = i == 0 ? 0 : labelled[i - 1].name_end;
      warn(fmt::format(R"({}:{}: {} keeps its first label "{}", not "{}")", list, entry.line,
                       shown_text(names.substr(start, entry.name_end - start)),
                       labels[kept[entry.index]], labels[values[entry.index]]));
    }
    if (count > kShownSecondLabels && warn) {
      warn(fmt::format("{}: {} second labels in all were ignored", list, format_count(count)));
    }
    return count;
  }

  std::vector<Fingerprint> keys;
  std::vector<std::uint32_t> values;
  std::vector<std::string> labels{""};
  absl::flat_hash_map<std::string, std::uint32_t> numbers;
  std::vector<Labelled> labelled;
  std::string names;
  EntryKinds kinds;
};

}  // namespace

Blocklist Blocklist::compile(const std::filesystem::path& list, std::uint32_t fingerprint_bits,
                             const Warn& warn) {
  ListReader reader(list, warn);
  Gathered gathered;
  reader.read([&](const ListReader::Item& item) { gathered.add(item); });
  if (gathered.keys.empty() && reader.not_understood() > 0) {
    throw std::runtime_error(reader.name() +
                             " holds no host or URL; write one a line, such as bad.example");
  }
  if (gathered.keys.empty() && warn) warn(reader.name() + " is empty, so it blocks nothing");
  if (gathered.labels.size() > 1U << FuseTable::kMaxValueBits) {
    throw std::runtime_error(reader.name() + " has over 16 million labels; drop that column");
  }
  if (!gathered.values.empty()) gathered.values.resize(gathered.keys.size());

  const FuseTable table(gathered.keys, gathered.values, fingerprint_bits);
  const Summary compiled{.repeats = gathered.keys.size() - table.shape().keys,
                         .second_labels = gathered.report_second_labels(table, reader.name(), warn),
                         .not_understood = reader.not_understood()};
  return Blocklist(std::make_shared<Contents>(
      Contents{table, std::move(gathered.labels), gathered.kinds, compiled}));
}

}  // namespace bloomfront
