#include "worker/extract/entities.h"

#include <unicode/utf8.h>

#include <charconv>
#include <unordered_map>

#include "filter/url/ascii.h"
#include "worker/extract/charset.h"

namespace bloomfront {
namespace {

constexpr std::string_view kEntityTable =
#include "worker/extract/entity_table.inc"
    ;

struct Entity {
  bool needs_semicolon;
  std::string_view code_points;
};

const Entity* find_entity(std::string_view name) {
  // Nearly every reference in a link is this one, and most crawls never need the table.
  static constexpr Entity kAmpersand{false, "26"};
  if (name == "amp") return &kAmpersand;
  static const auto entities = [] {
    std::unordered_map<std::string_view, Entity> table;
    for (std::string_view rest = kEntityTable; !rest.empty();) {
      const std::string_view entry = rest.substr(0, rest.find(' '));
      const std::size_t mark = entry.find_first_of(";?");
      table[entry.substr(0, mark)] = {entry[mark] == ';', entry.substr(mark + 1)};
      rest.remove_prefix(entry.size() + 1);
    }
    return table;
  }();
  const auto found = entities.find(name);
  return found == entities.end() ? nullptr : &found->second;
}

void append_code_point(std::uint32_t code_point, std::string& out) {
  char encoded[U8_MAX_LENGTH];
  std::size_t size = 0;
  U8_APPEND_UNSAFE(encoded, size, code_point);
  out.append(encoded, size);
}

// These two take the text after "&", and return how much of it they decoded: 0 for no reference.

std::size_t append_numeric_reference(std::string_view text, std::string& out) {
  const bool hexadecimal = ascii::starts_with_letters(text, "#x");
  const char* const digits = text.data() + (hexadecimal ? 2 : 1);
  std::uint32_t number = 0;  // Stays 0 on overflow.
  const char* end =
      std::from_chars(digits, text.data() + text.size(), number, hexadecimal ? 16 : 10).ptr;
  if (end == digits) return 0;
  if (number >= 0x80 && number <= 0x9F) {
    // Old pages mean the character that windows-1252 has there.
    static thread_local Charset windows = Charset::named("windows-1252").value_or(Charset());
    const char byte = static_cast<char>(number);
    windows.append_utf8({&byte, 1}, out);
  } else {
    append_code_point(number == 0 || number > 0x10FFFF || U_IS_SURROGATE(number) ? 0xFFFD : number,
                      out);
  }
  const std::size_t size = end - text.data();
  return size + (text.substr(size).starts_with(';') ? 1 : 0);
}

std::size_t append_named_reference(std::string_view text, std::string& out) {
  std::size_t size = 0;
  while (size < text.size() && (ascii::is_letter(text[size]) || ascii::is_digit(text[size])))
    ++size;
  const char next = size < text.size() ? text[size] : ' ';
  const Entity* entity = next == '=' ? nullptr : find_entity(text.substr(0, size));
  if (entity == nullptr || (entity->needs_semicolon && next != ';')) return 0;
  const char* const end = entity->code_points.data() + entity->code_points.size();
  for (const char* at = entity->code_points.data(); at < end; ++at) {
    std::uint32_t code_point = 0;
    at = std::from_chars(at, end, code_point, 16).ptr;
    append_code_point(code_point, out);
  }
  return size + (next == ';' ? 1 : 0);
}

}  // namespace

void append_decoded_entities(std::string_view value, std::string& out) {
  for (std::size_t at = value.find('&'); at != std::string_view::npos; at = value.find('&')) {
    out.append(value, 0, at);
    value.remove_prefix(at + 1);
    const std::size_t decoded = value.starts_with('#') ? append_numeric_reference(value, out)
                                                       : append_named_reference(value, out);
    if (decoded == 0) out += '&';
    value.remove_prefix(decoded);
  }
  out += value;
}

}  // namespace bloomfront
