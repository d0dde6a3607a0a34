#include "filter/blocklist/blocklist.h"

#include "filter/blocklist/contents.h"
#include "filter/blocklist/list_reader.h"
#include "filter/bloom/checked_file.h"
#include "filter/url/host.h"

namespace bloomfront {
namespace {

// The contents: the table, whether it has URLs, and each label with a newline after it.
constexpr FileFormat kBlocklistFormat{"BFBLOCK\n", 1, "blocklist"};

}  // namespace

Blocklist Blocklist::open(const std::filesystem::path& path, const Warn& warn) {
  if (!has_magic(path, kBlocklistFormat)) return compile(path, 32, warn);
  try {
    CheckedReader file(path, kBlocklistFormat);
    auto contents = std::make_shared<Contents>(Contents{FuseTable(file)});
    contents->has_urls = file.get<std::uint8_t>() != 0;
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
  file.put(static_cast<std::uint8_t>(contents_->has_urls));
  std::string labels;
  for (const std::string& label : contents_->labels) labels.append(label).append(1, '\n');
  file.write(labels.data(), labels.size());
  file.publish();
}

std::optional<Blocklist::Label> Blocklist::label_of(const UrlView& url) const {
  const std::optional<Label> label = label_of_url_entry(url);
  return label ? label : label_of_host(url.host());
}

std::optional<Blocklist::Label> Blocklist::label_of_host(std::string_view canonical_host) const {
  std::string_view host = without_final_dot(canonical_host);
  const bool has_parents = !is_ip_address(host);
  while (true) {
    if (const auto label = contents_->find(ListEntry{host}.key())) return label;
    const std::size_t dot = host.find('.');
    if (!has_parents || dot == std::string_view::npos) return std::nullopt;
    host.remove_prefix(dot + 1);
  }
}

std::optional<Blocklist::Label> Blocklist::label_of_url_entry(const UrlView& url) const {
  return has_url_entries() ? contents_->find(ListEntry{url.host(), url}.key()) : std::nullopt;
}

bool Blocklist::has_url_entries() const { return contents_->has_urls; }

Blocklist::Checked Blocklist::check(const std::filesystem::path& list, const Listed& listed,
                                    const Warn& warn) const {
  ListReader reader(list, warn);
  Checked checked;
  std::uint64_t last_listed = 0;
  reader.read([&](const ListReader::Item& item) {
    ++checked.entries;
    const auto label = item.entry.url ? label_of(*item.entry.url) : label_of_host(item.entry.host);
    if (!label || item.number == last_listed) return;
    last_listed = item.number;
    listed(item.line, *label);
  });
  checked.not_understood = reader.not_understood();
  return checked;
}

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
