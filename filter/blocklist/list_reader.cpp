#include "filter/blocklist/list_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <utility>

#include "filter/logs/text.h"
#include "filter/url/ascii.h"
#include "filter/url/host.h"

namespace bloomfront {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::uint64_t kShownLines = 5;
constexpr std::size_t kLongestRow = 100'000;
constexpr std::string_view kSeparators = "\t,;|";
constexpr ascii::ByteSet kIsSeparator(kSeparators);
constexpr ascii::ByteSet kIsBlank(" \t");
constexpr ascii::ByteSet kIsPadding(",;|\t\" ");
constexpr ascii::ByteSet kIsInNumber("0123456789.,");

// The best names come first.
constexpr std::array kEntryColumns{"url",       "uri",         "host",    "hostname",  "host name",
                                   "domain",    "domain name", "domains", "hosts",     "urls",
                                   "fqdn",      "site",        "website", "indicator", "ioc",
                                   "ioc value", "entry",       "address", "ip"};
constexpr std::array kLabelColumns{"label", "category", "threat", "threat type", "reason",
                                   "class", "type",     "tag",    "tags",        "list"};

// Several times as fast as find_first_of(), which calls memchr() for each byte.
std::size_t find_any(std::string_view text, const ascii::ByteSet& wanted, std::size_t from = 0) {
  for (std::size_t i = from; i < text.size(); ++i) {
    if (wanted(text[i])) return i;
  }
  return kNowhere;
}

bool has_only(std::string_view text, const ascii::ByteSet& allowed) {
  return std::all_of(text.begin(), text.end(), std::cref(allowed));
}

std::optional<std::size_t> column_named(const CsvRow& row, std::span<const char* const> names) {
  for (const char* name : names) {
    for (std::size_t i = 0; i < row.fields().size(); ++i) {
      std::string field(row[i]);
      std::replace(field.begin(), field.end(), '_', ' ');
      if (ascii::same_letters(field, name)) return i;
    }
  }
  return std::nullopt;
}

bool is_comment(std::string_view text) {
  return text.starts_with('#') || text.starts_with('!') || text.starts_with("//") ||
         ascii::starts_with_letters(text, "[adblock") || ascii::starts_with_letters(text, "sep=");
}

// A "#" inside a word is a URL's fragment, or a rule that hides part of a page.
std::string_view without_comment(std::string_view text) {
  std::size_t hash = text.find('#', 1);
  while (hash != kNowhere && !kIsBlank(text[hash - 1])) hash = text.find('#', hash + 1);
  return trim_blanks(text.substr(0, hash));
}

// The lines that head every hosts file are about the machine itself.
bool is_own_name(std::string_view name) {
  return name == "localhost" || name == "localhost.localdomain" || name == "local" ||
         name == "broadcasthost" || name == "0.0.0.0" || name.starts_with("ip6-");
}

// Such rules name sites between commas or bars, but do not block them.
bool is_other_adblock_rule(std::string_view text) {
  const auto has = [text](std::string_view mark) { return text.find(mark) != kNowhere; };
  return has("##") || has("#@#") || has("#?#") || has("#$#") || has("^$") ||
         text.starts_with("@@") || (has("$") && has("domain="));
}

std::size_t first_unquoted_tab(std::string_view text) {
  const std::size_t tab = text.find('\t');
  const bool quoted = tab != kNowhere && std::count(text.begin(), text.begin() + tab, '"') % 2 != 0;
  return quoted ? kNowhere : tab;
}

bool is_number(std::string_view text) { return has_only(text, kIsInNumber); }

}  // namespace

std::string shown_text(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 200);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), ascii::is_space, ' ');
  return visible(shown);
}

ListReader::ListReader(const std::string& path, Blocklist::Warn warn)
    : reader_(path), warn_(std::move(warn)) {}

void ListReader::read(const Take& take, const std::function<void()>& after_block) {
  take_ = &take;
  for (LineBlock block; reader_.next(block);) {
    if (number_ == 0) judge_commas(block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      if (!block.overlong()) {
        read_line(block.line(i), block.number(i));
        continue;
      }
      line_ = block.line(i);
      number_ = block.number(i);
      reject();
    }
    if (after_block) after_block();
  }
  if (!open_record_.empty()) fail_on_open_quote();
  if (warn_ && not_understood_ > kShownLines) {
    warn_(fmt::format("{}: {} lines in all were not understood", name(),
                      format_count(not_understood_)));
  }
}

void ListReader::judge_commas(const LineBlock& block) {
  std::size_t lines = 0;
  std::size_t with_commas = 0;
  bool hosts_have_them = false;
  for (std::size_t i = 0; i < std::min<std::size_t>(block.size(), 1000); ++i) {
    const std::string_view text = without_comment(block.line(i));
    if (text.empty() || is_comment(text) || text.starts_with("||")) continue;
    ++lines;
    const std::size_t comma = text.find_first_of(",;");
    if (comma == kNowhere) continue;
    ++with_commas;
    hosts_have_them |= is_plain_name(text.substr(0, comma));
  }
  if (lines > 1 && with_commas * 10 >= lines * 9) {
    commas_ = Commas::kSeparate;
  } else if (hosts_have_them || with_commas * 2 > lines) {
    commas_ = Commas::kEither;
  }
}

void ListReader::read_line(std::string_view line, std::uint64_t number) {
  std::string record = std::exchange(open_record_, {});
  if (record.empty()) {
    line_ = line;
    number_ = number;
  } else {
    line_ = record.append(1, '\n').append(line);
  }
  if (is_plain_name(line_)) {
    (*take_)({ListEntry{line_}, {}, line_, number_});
  } else if (line_.find('\0') != kNowhere) {
    throw std::runtime_error(name() + " is neither a list in text nor a sound compiled blocklist");
  } else if (!understand(trim_blanks(line_))) {
    reject();
  }
}

bool ListReader::understand(std::string_view text) {
  if (has_only(text, kIsPadding)) return true;
  // Some publishers put the header in a comment.
  if (is_comment(text)) {
    const std::string_view words = trim_blanks(text.substr(1));
    if (!header_ && (words.starts_with('"') || words.find(' ') == kNowhere)) read_header(words);
    return true;
  }
  if (text.starts_with('"') && is_comment(text.substr(1))) return true;
  if (header_ && read_headed_row(line_)) return true;

  text = without_comment(text);
  if (text.starts_with("||") && emit(text)) return true;
  const std::size_t at =
      find_any(text, kIsSeparator, text.starts_with('"') ? text.find('"', 1) : 0);
  const std::size_t tab = first_unquoted_tab(text);
  const bool in_url = at != kNowhere && tab == kNowhere && text[0] != '"' && text.find('/') < at;
  if (in_url && (commas_ != Commas::kSeparate || text[at] == '|')) {
    // Where the list leaves doubt, both readings are taken, so that neither is missed.
    const bool split = commas_ == Commas::kEither && read_row(text, text[at]);
    return emit(text) || split;
  }
  if ((at == kNowhere || at == tab) && read_words(text)) return true;
  if (tab != kNowhere && read_row(text, '\t')) return true;
  return read_row(text, at == kNowhere || text.starts_with("||") ? ',' : text[at]) ||
         read_header(text) || text.starts_with(';');
}

bool ListReader::read_header(std::string_view text) {
  for (const char separator : kSeparators) {
    if (!row_.split(text, separator)) continue;
    const std::optional<std::size_t> entry = column_named(row_, kEntryColumns);
    if (!entry) continue;
    if (row_.fields().size() == 1) return true;
    header_ = {separator, *entry, column_named(row_, kLabelColumns)};
    if (!header_->label && row_.fields().size() == 2 && *entry == 0) header_->label = 1;
    return true;
  }
  return false;
}

bool ListReader::read_headed_row(std::string_view text) {
  if (!row_.split(text, header_->separator)) {
    if (text.size() > kLongestRow) fail_on_open_quote();
    open_record_ = text;
    return true;
  }
  // A quote that only a later row's opening quote closes has swallowed the rows between.
  if (!row_.well_quoted() && text.find('\n') != kNowhere) fail_on_open_quote();
  return emit(row_[header_->entry], header_->label ? row_[*header_->label] : std::string_view{});
}

// The first field that is an entry, labelled by the next or, if there is none, by the one before.
bool ListReader::read_row(std::string_view text, char separator) {
  const bool closed = row_.split(text, separator);
  // With a header, the other columns may name hosts that are not to be blocked.
  const bool headed = header_ && row_.fields().size() > 1;
  if (headed || is_other_adblock_rule(text)) return false;
  for (std::size_t i = 0; i < row_.fields().size(); ++i) {
    const bool before = i > 0 && row_[i + 1].empty() && !is_number(row_[i - 1]);
    std::string_view label = row_[before ? i - 1 : i + 1];
    if (!closed && label.starts_with('"')) label.remove_prefix(1);
    if (!emit(row_[i], label)) continue;
    if (is_plain_name(label) && !std::exchange(warned_of_host_label_, true) && warn_) {
      warn_(fmt::format("{}:{}: {} is taken as a label; to list it, give it a line of its own",
                        name(), number_, shown_text(label)));
    }
    return true;
  }
  return false;
}

// One entry; "ADDRESS NAME..." from a hosts file; or an entry and a label.
bool ListReader::read_words(std::string_view text) {
  words_.clear();
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(find_any(text, kIsBlank, start), text.size());
    if (end > start) words_.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  if (words_.size() < 2) return emit(text);
  const auto names = std::span(words_).subspan(1);
  const auto is_address = [&](std::string_view word) {
    if (word == "0.0.0.0" || word == "127.0.0.1" || word == "0") return true;
    const auto entry = parse_entry(word.substr(0, word.find('%')), scratch_);
    return entry && !entry->url && is_ip_address(entry->host);
  };
  if (is_address(words_[0])) {
    bool understood = false;
    for (const std::string_view name : names) understood |= is_own_name(name) || emit(name);
    if (understood) return true;
    if (words_[0] == "0.0.0.0" || words_[0] == "127.0.0.1") {
      reject();
      return true;
    }
  }
  if (text.find('\t') != kNowhere) return false;
  const bool labelled =
      words_.size() == 2 && !parse_entry(words_[1], scratch_) && emit(words_[0], words_[1]);
  // A URL may hold spaces, so that reading is taken too.
  return (text.find("://") < words_[0].size() && emit(text)) || labelled;
}

bool ListReader::emit(std::string_view word, std::string_view label) {
  const std::optional<ListEntry> entry = parse_entry(word, scratch_);
  if (entry) (*take_)({*entry, label, line_, number_});
  return entry.has_value();
}

void ListReader::fail_on_open_quote() const {
  throw std::runtime_error(
      fmt::format("{}:{}: a quote is never closed; close it or remove it", name(), number_));
}

void ListReader::reject() {
  if (++not_understood_ > kShownLines || !warn_) return;
  warn_(fmt::format("{}:{}: not understood as a host (without a port) or an http(s) URL: {}",
                    name(), number_, shown_text(line_)));
}

}  // namespace bloomfront
