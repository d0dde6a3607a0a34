#include "config/ini.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include "config/declarations.h"
#include "config/setting_checks.h"
#include "config/text.h"
#include "filter/logs/line_reader.h"
#include "filter/logs/text.h"

namespace bloomfront {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kQuotes{
    {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}}};

bool is_marker(char c) { return c == '#' || c == ';'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_comment(std::string_view text) {
  text = trim_blanks(text);
  return text.empty() || is_marker(text[0]);
}

// Quotes have no escapes, so that patterns keep their backslashes: the value ends at the first
// closing quote that only a comment follows.
std::optional<std::string_view> unquoted(std::string_view text) {
  for (const auto& [open, close] : kQuotes) {
    if (!text.starts_with(open)) continue;
    for (std::size_t end = text.find(close, open.size()); end != std::string_view::npos;
         end = text.find(close, end + 1)) {
      if (is_comment(text.substr(end + close.size()))) {
        return text.substr(open.size(), end - open.size());
      }
    }
    throw std::invalid_argument("the quote that opens this value must also end it");
  }
  return std::nullopt;
}

std::string_view without_comment(std::string_view text, Setting::Kind kind) {
  if (kind == Setting::Kind::kWord) return trim_blanks(text.substr(0, text.find_first_of("#;")));
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i > 0 && text[i - 1] == '\\') continue;
    if (text[i] == '(' || text[i] == '[') {
      // A marker between brackets, as in [^ #] or (build #2), is part of the value.
      const std::size_t close = text.find(text[i] == '(' ? ')' : ']', i);
      if (close != std::string_view::npos) i = close;
    } else if (is_marker(text[i]) && (i == 0 || is_blank(text[i - 1]))) {
      const bool stands_alone = i + 1 == text.size() || is_blank(text[i + 1]);
      if (stands_alone || (i > 0 && kind != Setting::Kind::kProse))
        return trim_blanks(text.substr(0, i));
    }
  }
  return text;
}

class IniReader {
 public:
  explicit IniReader(const std::string& file) { place_.file = file; }

  std::vector<Assignment> read() && {
    LineReader reader(place_.file);
    for (LineBlock block; reader.next(block);) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        place_.line = block.number(i);
        try {
          if (block.overlong()) throw std::invalid_argument("the line is over 1 MB long; split it");
          read_line(trim_blanks(block.line(i)));
        } catch (const std::invalid_argument& error) {
          throw std::invalid_argument(
              fmt::format("{}:{}: {}", place_.file, place_.line, error.what()));
        }
      }
    }
    return std::move(assignments_);
  }

 private:
  void read_line(std::string_view line) {
    if (!is_comment(line)) line[0] == '[' ? read_heading(line) : read_assignment(line);
  }

  void read_heading(std::string_view line) {
    line = without_comment(line, Setting::Kind::kWord);
    if (!line.ends_with(']'))
      throw std::invalid_argument("write a heading as [section], alone on its line");
    const std::string_view heading = trim_blanks(line.substr(1, line.size() - 2));
    const std::size_t word_end = std::min(heading.find_first_of(" \t:."), heading.size());
    section_ = fold_name(heading.substr(0, word_end));
    place_.host.clear();
    if (section_ == kHostSection) {
      const std::string_view name =
          trim_blanks(heading.substr(std::min(word_end + 1, heading.size())));
      place_.host = checked_host_name(unquoted(name).value_or(name));
      return;
    }
    section_ = fold_name(heading);
    std::vector<std::string_view> sections = all_sections();
    if (std::find(sections.begin(), sections.end(), section_) != sections.end()) return;
    sections.emplace_back("host NAME");
    const std::string_view meant = nearest(section_, sections);
    throw std::invalid_argument(
        meant.empty() ? fmt::format("unknown section [{}]; use {}", heading, list_with_or(sections))
                      : fmt::format("unknown section [{}]; did you mean [{}]?", heading, meant));
  }

  void read_assignment(std::string_view line) {
    const std::size_t mark = line.find_first_of("=:");
    if (mark == std::string_view::npos) {
      throw std::invalid_argument("expected \"key = value\"; start a comment with #");
    }
    std::string key = fold_name(line.substr(0, mark));
    key.erase(0, key.find_first_not_of('-'));
    if (key.find('.') == std::string::npos && !section_.empty()) key = section_ + '.' + key;
    const Setting* setting = find_setting(key);
    if (!setting) throw std::invalid_argument(unknown_key(key));
    if (setting->section() == kHostSection && place_.host.empty()) {
      throw std::invalid_argument(key + " belongs under a heading such as [host example.org]");
    }

    const std::string_view text = trim_blanks(line.substr(mark + 1));
    Assignment& assignment = assignments_.emplace_back(place_);
    assignment.key = key;
    assignment.value = unquoted(text).value_or(without_comment(text, setting->kind));
    if (setting->section() != kHostSection) assignment.host.clear();
  }

  [[nodiscard]] std::string unknown_key(const std::string& key) const {
    std::vector<std::string_view> keys;
    for (const Setting& setting : declared_settings()) {
      if (setting.section() != kHostSection || section_ == kHostSection)
        keys.push_back(setting.key);
    }
    const Setting* meant = find_setting(nearest(key, keys));
    if (!meant) return fmt::format("unknown setting {}; `bloomfront config` lists them all", key);
    return fmt::format("unknown setting {}; did you mean {}{}?", key, meant->key,
                       meant->section() == section_
                           ? ""
                           : fmt::format(" ({} under [{}])", meant->name(), meant->heading()));
  }

  std::string section_;
  Assignment place_;
  std::vector<Assignment> assignments_;
};

}  // namespace

std::vector<Assignment> read_ini(const std::string& file) {
  try {
    return IniReader(file).read();
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(std::string("--config: ") + error.what());
  }
}

std::string quote_for_ini(std::string_view value) {
  const bool looks_quoted = std::any_of(kQuotes.begin(), kQuotes.end(), [&](const auto& quotes) {
    return value.starts_with(quotes.first);
  });
  // An unclosed bracket must not pair with one in a comment after the value.
  const std::string commented = fmt::format("{} # )]", value);
  if (!looks_quoted && value == without_comment(commented, Setting::Kind::kText)) {
    return std::string(value);
  }
  const auto* quotes = std::find_if(kQuotes.begin(), kQuotes.end() - 1, [&](const auto& pair) {
    return value.find(pair.second) == std::string_view::npos;
  });
  return fmt::format("{}{}{}", quotes->first, value, quotes->second);
}

}  // namespace bloomfront
