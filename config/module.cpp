#include "config/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace bloomfront {

void* module_symbol(const std::string& module, const char* symbol) {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* library = dlopen((prefix / "lib/bloomfront" / (module + ".so")).c_str(), RTLD_NOW);
  void* address = library ? dlsym(library, symbol) : nullptr;
  if (!address) {
    throw std::runtime_error(fmt::format(
        "a part of bloomfront is missing ({}); install it whole, with cmake --install or the .deb",
        dlerror()));
  }
  return address;
}

}  // namespace bloomfront
