#include "filter/blocklist/blocklist.h"

#include "filter/blocklist/contents.h"
#include "filter/bloom/checked_file.h"

namespace bloomfront {
namespace {

// The contents: the table, the kinds of its entries, and each label with a newline after it.
constexpr FileFormat kBlocklistFormat{"BFBLOCK\n", 1, "blocklist"};

}  // namespace

Blocklist Blocklist::open(const std::filesystem::path& path, const Warn& warn) {
  // A failed download or copy leaves this, and a crawl would then stay off nothing.
  if (std::error_code no_file; std::filesystem::file_size(path, no_file) == 0) {
    throw DamagedFileError(path.string() +
                           " is empty; if it is meant to block nothing, put a # comment in it");
  }
  if (!has_magic(path, kBlocklistFormat)) return compile(path, 32, warn);
  try {
    CheckedReader file(path, kBlocklistFormat);
    auto contents = std::make_shared<Contents>(Contents{FuseTable(file)});
    contents->kinds = file.get<EntryKinds>();
    std::string labels(file.remaining(), '\0');
    file.read(labels.data(), labels.size());
    file.verify();
    for (std::size_t start = 0, end = 0; (end = labels.find('\n', start)) != std::string::npos;
         start = end + 1) {
      contents->labels.push_back(labels.substr(start, end - start));
    }
    return Blocklist(std::move(contents));
  } catch (const DamagedFileError& error) {
    throw DamagedFileError(std::string(error.what()) + "; make it again with `blocklist build`");
  }
}

void Blocklist::save(const std::filesystem::path& path) const {
  CheckedWriter file(path, kBlocklistFormat);
  contents_->table.write(file);
  file.put(contents_->kinds);
  std::string labels;
  for (const std::string& label : contents_->labels) labels.append(label).append(1, '\n');
  file.write(labels.data(), labels.size());
  file.publish();
}

std::optional<Blocklist::Label> Blocklist::label_of(const UrlView& url) const {
  EntryKeys keys;
  contents_->kinds.append_keys({url.host(), url}, keys);
  return contents_->label_of(keys);
}

std::optional<Blocklist::Label> Blocklist::label_of_host(std::string_view canonical_host) const {
  EntryKeys keys;
  contents_->kinds.append_host_keys(canonical_host, keys);
  return contents_->label_of(keys);
}

std::optional<Blocklist::Label> Blocklist::label_of_url_entry(const UrlView& url) const {
  return has_url_entries() ? contents_->label_of({ListEntry{url.host(), url}.key()}) : std::nullopt;
}

bool Blocklist::has_url_entries() const { return contents_->kinds.has_urls(); }

Blocklist::Summary Blocklist::summary() const {
  const FuseShape& shape = contents_->table.shape();
  Summary summary = contents_->compiled;
  summary.entries = shape.keys;
  summary.labels = contents_->labels.size() - 1;
  summary.fingerprint_bits = static_cast<std::uint32_t>(shape.check_bits);
  summary.bytes = shape.bytes();
  return summary;
}

}  // namespace bloomfront
