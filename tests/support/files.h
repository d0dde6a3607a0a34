#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bloomfront::testing {

// A new, empty directory that is removed with everything in it.
class TempDir {
 public:
  explicit TempDir(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(std::string_view name) const {
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

[[nodiscard]] std::filesystem::path source_path(std::string_view relative);
// Public test data kept beside the checkout. A test skips when its file is absent.
[[nodiscard]] std::filesystem::path public_data(std::string_view relative);

}  // namespace bloomfront::testing
