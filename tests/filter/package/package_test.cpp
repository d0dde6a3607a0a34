#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace bloomfront::testing {
namespace {

// The block of docs/library.md that starts with `start`, so that the manual is what is tested.
std::string manual_block(const std::string& language, const std::string& start) {
  const std::string manual = read_file(source_path("docs/library.md"));
  const std::size_t fence = manual.find("```" + language + '\n' + start);
  if (fence == std::string::npos) throw std::runtime_error("the manual has no block " + start);
  const std::size_t begin = manual.find('\n', fence) + 1;
  return manual.substr(begin, manual.find("```", begin) - begin);
}

void cmake(const Words& arguments) {
  const Finished finished = run(Words{"cmake"} + arguments);
  if (finished.status != 0) throw std::runtime_error(finished.out + finished.err);
}

// As on a machine that has nothing but a compiler and xxHash.
void build(const std::filesystem::path& source, const std::filesystem::path& into,
           const Words& settings) {
  cmake(Words{"-S", source, "-B", into, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug",
              "-DCMAKE_CXX_FLAGS_DEBUG=", "-DCMAKE_UNITY_BUILD=ON",
              "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"} +
        settings);
  cmake({"--build", into});
}

void expect_the_example_runs(const std::string& way, const Words& settings) {
  const TempDir project;
  write_file(project / "main.cpp", manual_block("cpp", "#include"));
  write_file(project / "CMakeLists.txt",
             "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\n"
             "add_executable(app main.cpp)\n" +
                 manual_block("cmake", way));
  build(project.path(), project / "build", settings);
  EXPECT_EQ(run({project / "build/app"}).out, manual_block("text", ""));
}

TEST(Package, IsFoundOnceInstalled) {
  const TempDir directory;
  build(source_path(""), directory / "build", {"-DBLOOMFRONT_PROGRAMS=OFF"});
  cmake({"--install", directory / "build", "--prefix", directory / "prefix"});
  std::filesystem::remove_all(directory / "build");
  expect_the_example_runs("find_package",
                          {"-DCMAKE_PREFIX_PATH=" + (directory / "prefix").string()});
}

TEST(Package, IsBuiltByFetchContent) {
  expect_the_example_runs("include(FetchContent)",
                          {"-DFETCHCONTENT_SOURCE_DIR_BLOOMFRONT=" + source_path("").string()});
}

}  // namespace
}  // namespace bloomfront::testing
