#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bloomfront {

// The fields of one record of a table, by RFC 4180 with any separator. Blanks around a field are
// dropped, and a quote anywhere but at a field's start is an ordinary character.
class CsvRow {
 public:
  // False if a quoted field is still open: append "\n" and the next line, and split again.
  // The fields point into `record` or into this object, until the next call.
  bool split(std::string_view record, char separator);

  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  // Empty past the last field.
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < fields_.size() ? fields_[index] : std::string_view{};
  }
  // True for an empty row as spreadsheets save it, such as ",,".
  [[nodiscard]] bool blank() const;
  // False if a field's opening quote had no proper closing one, and was kept as text.
  [[nodiscard]] bool well_quoted() const { return well_quoted_; }

 private:
  std::string_view unescape(std::string_view quoted);

  std::vector<std::string_view> fields_;
  std::string unescaped_;
  bool well_quoted_ = true;
};

}  // namespace bloomfront
