#pragma once

#include <string>
#include <string_view>

namespace bloomfront {

// Appends an attribute value in UTF-8 with its character references decoded as HTML says:
// "&amp;" and "&#38" decode, while "&copy=2" stays.
void append_decoded_entities(std::string_view value, std::string& out);

}  // namespace bloomfront
