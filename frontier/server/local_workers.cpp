#include "frontier/server/local_workers.h"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "frontier/core/frontier.h"
#include "frontier/protocol/endpoint.h"

namespace bloomfront {
namespace {

constexpr int kFalseStartsToGiveUp = 10;
constexpr int kExitPatienceMs = 3000;

// vfork, because fork would copy the page tables of a filter of gigabytes.
pid_t spawn_tied_to_parent(const char* const* arguments) {
  const pid_t parent = ::getpid();
  sigset_t none;
  sigemptyset(&none);
  const pid_t pid = ::vfork();
  if (pid != 0) return pid;
  // In a group of its own, Ctrl-C reaches only the frontier, which then lets it finish.
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  if (::getppid() == parent) ::execv(arguments[0], const_cast<char* const*>(arguments));
  ::_exit(127);
}

std::string how_it_ended(int status) {
  return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status))
                             : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

LocalWorkers::LocalWorkers(std::size_t count, std::filesystem::path directory)
    : program_(
          std::filesystem::read_symlink("/proc/self/exe").replace_filename("bloomfront-worker")),
      directory_(std::move(directory)),
      children_(count) {
  if (count > 0 && ::access(program_.c_str(), X_OK) != 0) {
    throw std::system_error(
        errno, std::generic_category(),
        "install bloomfront-worker beside bloomfront; cannot run " + program_.string());
  }
  for (std::size_t i = 0; i < count; ++i) {
    children_[i].name = std::string(kLocalWorkerPrefix) + std::to_string(i + 1);
    start(children_[i]);
  }
}

LocalWorkers::~LocalWorkers() {
  std::erase_if(children_, [](const Child& child) { return child.pid <= 0; });
  for (const Child& child : children_) ::kill(child.pid, SIGKILL);
  for (const Child& child : children_) ::waitpid(child.pid, nullptr, 0);
}

void LocalWorkers::start(Child& child) {
  const std::string endpoint = directory_endpoint(directory_).text();
  const std::array<const char*, 9> arguments{
      program_.c_str(),   "--connect", endpoint.c_str(),   "--dir",
      directory_.c_str(), "--name",    child.name.c_str(), "--local"};
  child.pid = spawn_tied_to_parent(arguments.data());
  if (child.pid < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

void LocalWorkers::reap(const Died& died, bool restart) {
  for (Child& child : children_) {
    int status = 0;
    if (child.pid <= 0 || ::waitpid(child.pid, &status, WNOHANG) != child.pid) continue;
    child.pid = 0;
    child.false_starts = died(child.name, status != 0) ? 0 : child.false_starts + 1;
    if (!restart) continue;
    if (child.false_starts == kFalseStartsToGiveUp) {
      throw std::runtime_error(
          fmt::format("{} keeps ending before it connects ({}); run it by hand to see why",
                      program_.string(), how_it_ended(status)));
    }
    fmt::print(stderr, "Worker {} ended ({}), and is started again.\n", child.name,
               how_it_ended(status));
    start(child);
  }
}

void LocalWorkers::wait_for_exit(const std::function<bool(const std::string&)>& told) {
  for (const Child& child : children_) {
    if (child.pid <= 0 || !told(child.name)) continue;
    const Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, child.pid, 0)));
    pollfd exited{process.get(), POLLIN, 0};
    if (process && ::poll(&exited, 1, kExitPatienceMs) == 0) return;
  }
}

std::size_t default_worker_count() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<std::size_t>(std::clamp(CPU_COUNT(&cores) - 1, 1, 16));
}

}  // namespace bloomfront
