#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "filter/url/ascii.h"
#include "filter/url/byte_vector.h"

// The parts of the HTML Standard's tokeniser that decide where things end.
namespace bloomfront {

// Reads one start or end tag, an attribute at a time.
class TagReader {
 public:
  // `name_begin` is the position after "<" or "</".
  TagReader(std::string_view html, std::size_t name_begin) : html_(html), at_(name_begin) {
    skip_until(kEndsTagName);
    tag_ = part(name_begin);
  }

  // False at the end of the tag, or of the page.
  bool next_attribute() {
    const std::size_t gap = at_;
    while (at_ < html_.size() && kPartsAttributes(html_[at_])) ++at_;
    if (at_ == html_.size() || html_[at_] == '>') {
      self_closing_ |= at_ > gap && html_[at_ - 1] == '/';
      return false;
    }
    const std::size_t name_begin = at_++;
    skip_until(kEndsAttributeName);
    name_ = part(name_begin);
    value_ = part(at_);
    skip_spaces();
    if (at_ < html_.size() && html_[at_] == '=') read_value();
    return true;
  }

  // The value of the next attribute with this name. Character references are left as written.
  std::optional<std::string_view> find_attribute(std::string_view name) {
    while (next_attribute()) {
      if (ascii::same_letters(name_, name)) return value_;
    }
    return std::nullopt;
  }

  // The same for several names in one pass, which goes to the end of the tag.
  template <typename... Names>
  auto find_attributes(const Names&... names) {
    std::array<std::optional<std::string_view>, sizeof...(names)> values;
    while (next_attribute()) {
      auto* value = values.data();
      for (const std::string_view name : {std::string_view(names)...}) {
        if (!*value && ascii::same_letters(name_, name)) *value = value_;
        ++value;
      }
    }
    return values;
  }

  // Passes the remaining attributes. False when the page ends first, which voids the tag.
  bool finish() {
    while (next_attribute()) {
    }
    return at_ < html_.size();
  }

  [[nodiscard]] std::string_view tag() const { return tag_; }
  // After finish().
  [[nodiscard]] std::size_t end() const { return std::min(at_ + 1, html_.size()); }
  [[nodiscard]] bool self_closing() const { return self_closing_; }

  static constexpr ascii::ByteSet kEndsTagName{" \t\n\f\r/>"};

 private:
  static constexpr ascii::ByteSet kPartsAttributes{" \t\n\f\r/"};
  static constexpr ascii::ByteSet kEndsAttributeName{" \t\n\f\r/>="};
  static constexpr ascii::ByteSet kEndsBareValue{" \t\n\f\r>"};

  [[nodiscard]] std::string_view part(std::size_t begin) const {
    return {html_.data() + begin, at_ - begin};
  }
  void skip_until(const ascii::ByteSet& ends) {
    while (at_ < html_.size() && !ends(html_[at_])) ++at_;
  }
  void skip_spaces() {
    while (at_ < html_.size() && ascii::is_space(html_[at_])) ++at_;
  }
  void read_value() {
    ++at_;
    skip_spaces();
    const std::size_t begin = at_;
    const signed char quote = at_ < html_.size() ? html_[at_] : '>';
    if (quote == '"' || quote == '\'') {
      at_ = bytes::find<2>(html_, begin + 1, [quote](bytes::Vector v) { return v == quote; });
      value_ = part(begin + 1);
      if (at_ < html_.size()) ++at_;
    } else {
      skip_until(kEndsBareValue);
      value_ = part(begin);
    }
  }

  std::string_view html_;
  std::size_t at_;
  std::string_view tag_;
  std::string_view name_;
  std::string_view value_;
  bool self_closing_ = false;
};

// Each returns html.size() when the page ends first.

// The position after `terminator`, looking from `from`.
[[nodiscard]] std::size_t position_after(std::string_view html, std::size_t from,
                                         std::string_view terminator);
// The position after the comment whose "<!--" ends at `from`.
[[nodiscard]] std::size_t comment_end(std::string_view html, std::size_t from);
// The position of the end tag of an element such as <textarea>, whose content starts at `from`.
[[nodiscard]] std::size_t raw_text_end(std::string_view html, std::size_t from,
                                       std::string_view tag);
// The same for <script>, where "<!--<script>" hides the next "</script>".
[[nodiscard]] std::size_t script_end(std::string_view html, std::size_t from);

}  // namespace bloomfront
