#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace bloomfront::testing {

using Words = std::vector<std::string>;

[[nodiscard]] Words operator+(Words first, const Words& second);

// A sanitizer's own memory hides a program's.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// The built programs, or those in the folder $BLOOMFRONT_PROGRAMS, such as a sanitizer's build.
[[nodiscard]] std::string bloomfront_program();
[[nodiscard]] std::string worker_program();

struct ProcessOptions {
  std::filesystem::path directory;  // Empty for the test's own.
  std::string input;
  Words environment;  // "NAME=value", over the test's own.
  std::optional<std::uint64_t> max_file_bytes;
};

struct Finished {
  int status = 0;  // The exit status, or minus the signal that ended it.
  std::string out;
  std::string err;
};

// A child process in a process group of its own. It is killed when this goes out of scope, or when
// the thread that started it ends.
class Process {
 public:
  explicit Process(const Words& command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool running();
  [[nodiscard]] std::vector<pid_t> children() const;
  // The most memory that it has had resident, while it still runs.
  [[nodiscard]] std::uint64_t peak_bytes() const;
  void signal(int number);

  // What it has written so far.
  [[nodiscard]] std::string out() const { return read_file(streams_ / "out"); }
  [[nodiscard]] std::string err() const { return read_file(streams_ / "err"); }

  // Throws, with its standard error, if it still runs after `timeout`.
  Finished wait(std::chrono::milliseconds timeout = std::chrono::seconds(120));

 private:
  TempDir streams_;
  std::string name_;
  pid_t pid_ = 0;
  std::optional<Finished> finished_;
};

Finished run(const Words& command, const ProcessOptions& options = {});

// Polls until `condition` holds; false if it still does not after `timeout`.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              std::chrono::milliseconds timeout = std::chrono::seconds(60));

// A loopback port that was free a moment ago, and that the kernel gives to no one unasked.
[[nodiscard]] int free_port();

}  // namespace bloomfront::testing
