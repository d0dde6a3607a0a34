#pragma once

#include <string>

namespace bloomfront {

[[nodiscard]] void* module_symbol(const std::string& module, const char* symbol);

// An extern "C" function of ../lib/bloomfront/<module>.so, as seen from this program. The module
// stays loaded. Throws std::runtime_error.
template <typename Function>
[[nodiscard]] Function* load_module(const std::string& module, const char* symbol) {
  return reinterpret_cast<Function*>(module_symbol(module, symbol));
}

}  // namespace bloomfront
