#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace bloomfront {

// The worker processes of `crawl`. They die with the thread that started them.
class LocalWorkers {
 public:
  // Told of a worker that has ended. Returns whether it had ever greeted the frontier.
  using Died = std::function<bool(const std::string& name, bool crashed)>;

  LocalWorkers(std::size_t count, std::filesystem::path directory);
  // Kills those that are left.
  ~LocalWorkers();
  LocalWorkers(const LocalWorkers&) = delete;
  LocalWorkers& operator=(const LocalWorkers&) = delete;

  // Collects those that have ended, and starts them again if `restart`. Throws std::runtime_error
  // when a worker cannot be got to run at all.
  void reap(const Died& died, bool restart);
  // Gives those for which `told` holds a moment to close their files and exit.
  void wait_for_exit(const std::function<bool(const std::string& name)>& told);

 private:
  struct Child {
    std::string name;
    pid_t pid = 0;
    int false_starts = 0;
  };
  void start(Child& child);

  std::filesystem::path program_;
  std::filesystem::path directory_;
  std::vector<Child> children_;
};

// One a core, but for the core that the frontier and the kernel need.
[[nodiscard]] std::size_t default_worker_count();

}  // namespace bloomfront
