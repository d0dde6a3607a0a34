#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace bloomfront::testing {

TempDir::TempDir(const std::filesystem::path& parent) {
  std::string pattern = parent / "bloomfront-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), pattern);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << in.rdbuf();
  return std::move(text).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes).flush()) throw std::runtime_error("cannot write " + path.string());
}

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(BLOOMFRONT_SOURCE_DIR) / relative;
}

std::filesystem::path public_data(std::string_view relative) {
  return source_path("../shared/data") / relative;
}

}  // namespace bloomfront::testing
