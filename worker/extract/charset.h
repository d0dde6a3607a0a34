#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct UConverter;

namespace bloomfront {

// A character encoding of the web. Not thread-safe.
class Charset {
 public:
  Charset() = default;  // UTF-8.
  // Labels mean what they mean to browsers, so "iso-8859-1" is windows-1252. Nothing if unknown.
  [[nodiscard]] static std::optional<Charset> named(std::string_view label);

  [[nodiscard]] bool is_utf8() const { return converter_ == nullptr; }
  [[nodiscard]] bool is_utf16() const;
  // Whether bytes such as "<" may be part of other characters, so that text must be converted
  // before it is searched.
  [[nodiscard]] bool hides_markup() const;

  // UTF-8 is copied unchecked.
  void append_utf8(std::string_view text, std::string& out);
  // Appends a URL's query, given in UTF-8, as a browser sends it from a page in this charset.
  void append_query(std::string_view query, std::string& out);

 private:
  struct Close {
    void operator()(UConverter* converter) const;
  };
  std::unique_ptr<UConverter, Close> converter_;
};

// These give the label that each place declares, or an empty one.

// Takes the byte order mark off `body`.
[[nodiscard]] std::string_view take_byte_order_mark(std::string_view& body);
[[nodiscard]] std::string_view content_type_charset(std::string_view content_type);
[[nodiscard]] std::string_view xml_declaration_charset(std::string_view body);

}  // namespace bloomfront
