#include "worker/extract/charset.h"

#include <unicode/ucnv.h>

#include <utility>

#include "filter/url/percent.h"

namespace bloomfront {
namespace {

// ICU's converter for a label, where the Encoding Standard means a superset of it.
constexpr std::pair<const char*, const char*> kWebCharsets[] = {{"iso-8859-1", "windows-1252"},
                                                                {"us-ascii", "windows-1252"},
                                                                {"iso-8859-9", "windows-1254"},
                                                                {"iso-8859-11", "windows-874"},
                                                                {"gb2312", "gb18030"},
                                                                {"gb_2312-80", "gb18030"},
                                                                {"gbk", "gb18030"},
                                                                {"euc-kr", "windows-949"},
                                                                {"utf-16", "utf-16le"}};

// Null for a label that ICU does not know. ucnv_open alone would take one for a file's name.
const char* converter_name(const char* label) {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_getAlias(label, 0, &status);
}

// Calls `step(target, target_end, status)` until it no longer runs out of room.
template <typename Step>
void convert_into(std::string& out, Step step) {
  char chunk[4096];
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    char* target = chunk;
    step(&target, chunk + sizeof chunk, &status);
    out.append(chunk, target - chunk);
  }
}

void transcode(UConverter* from, UConverter* to, std::string_view text, std::string& out) {
  if (text.empty()) return;
  UChar pivot[1024];
  UChar* pivot_source = pivot;
  UChar* pivot_target = pivot;
  const char* source = text.data();
  bool first = true;
  convert_into(out, [&](char** target, const char* target_end, UErrorCode* status) {
    ucnv_convertEx(to, from, target, target_end, &source, text.data() + text.size(), pivot,
                   &pivot_source, &pivot_target, std::end(pivot), std::exchange(first, false), true,
                   status);
  });
}

UConverter* utf8_converter() {
  thread_local const icu::LocalUConverterPointer converter([] {
    UErrorCode status = U_ZERO_ERROR;
    return ucnv_open("utf-8", &status);
  }());
  return converter.getAlias();
}

// The value in `name = "value"`, wherever that stands in `text`.
std::string_view declared_value(std::string_view text, std::string_view name) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (!ascii::starts_with_letters(text, name)) continue;
    std::string_view value = ascii::trim_front(text.substr(name.size()));
    if (!value.starts_with('=')) continue;
    value = ascii::trim_front(value.substr(1));
    if (value.starts_with('"') || value.starts_with('\'')) value.remove_prefix(1);
    return value.substr(0, value.find_first_of("\"';, \t\r\n"));
  }
  return {};
}

}  // namespace

void Charset::Close::operator()(UConverter* converter) const { ucnv_close(converter); }

std::optional<Charset> Charset::named(std::string_view label) {
  label = ascii::trim(label);
  if (label.empty()) return std::nullopt;
  if (ascii::same_letters(label, "utf-8")) return Charset();
  const char* name = converter_name(std::string(label).c_str());
  if (name == nullptr) return std::nullopt;
  for (const auto& [narrow, wide] : kWebCharsets) {
    if (const char* known = converter_name(narrow);
        known != nullptr && std::string_view(known) == name) {
      name = wide;
      break;
    }
  }
  UErrorCode status = U_ZERO_ERROR;
  Charset charset;
  charset.converter_.reset(ucnv_open(name, &status));
  ucnv_setFromUCallBack(charset.converter_.get(), UCNV_FROM_U_CALLBACK_ESCAPE, UCNV_ESCAPE_XML_DEC,
                        nullptr, nullptr, &status);
  if (U_FAILURE(status)) return std::nullopt;
  const UConverterType type = ucnv_getType(charset.converter_.get());
  if (type == UCNV_UTF8) return Charset();
  // Browsers refuse the others, such as UTF-7.
  if (type != UCNV_SBCS && type != UCNV_MBCS && !charset.hides_markup()) return std::nullopt;
  return charset;
}

bool Charset::is_utf16() const {
  return !is_utf8() && (ucnv_getType(converter_.get()) == UCNV_UTF16_LittleEndian ||
                        ucnv_getType(converter_.get()) == UCNV_UTF16_BigEndian);
}

bool Charset::hides_markup() const {
  return is_utf16() || (!is_utf8() && ucnv_getType(converter_.get()) == UCNV_ISO_2022);
}

void Charset::append_utf8(std::string_view text, std::string& out) {
  if (is_utf8()) {
    out += text;
  } else {
    transcode(converter_.get(), utf8_converter(), text, out);
  }
}

void Charset::append_query(std::string_view query, std::string& out) {
  if (is_utf8() || is_utf16()) {
    out += query;
    return;
  }
  thread_local std::string encoded;
  encoded.clear();
  transcode(utf8_converter(), converter_.get(), query, encoded);
  // A character that the charset lacks has become "&#N;", which is sent escaped.
  std::string_view rest = encoded;
  for (std::size_t at = rest.find("&#"); at != std::string_view::npos; at = rest.find("&#")) {
    const std::size_t end = rest.find_first_not_of("0123456789", at + 2);
    if (end == std::string_view::npos) break;
    append_percent_encoded(rest.substr(0, at), kEscapedInQuery, out);
    append_percent_encoded(rest.substr(at, end + 1 - at), ascii::ByteSet("&#;"), out);
    rest.remove_prefix(end + 1);
  }
  append_percent_encoded(rest, kEscapedInQuery, out);
}

std::string_view take_byte_order_mark(std::string_view& body) {
  static constexpr std::pair<std::string_view, std::string_view> kMarks[] = {
      {"\xEF\xBB\xBF", "utf-8"}, {"\xFF\xFE", "utf-16le"}, {"\xFE\xFF", "utf-16be"}};
  for (const auto& [mark, label] : kMarks) {
    if (!body.starts_with(mark)) continue;
    body.remove_prefix(mark.size());
    return label;
  }
  return {};
}

std::string_view content_type_charset(std::string_view content_type) {
  return declared_value(content_type, "charset");
}

std::string_view xml_declaration_charset(std::string_view body) {
  body = ascii::trim_front(body).substr(0, 200);
  if (!body.starts_with("<?xml")) return {};
  return declared_value(body.substr(0, body.find('>')), "encoding");
}

}  // namespace bloomfront
