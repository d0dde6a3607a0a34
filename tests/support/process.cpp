#include "tests/support/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <random>
#include <stdexcept>
#include <thread>

namespace bloomfront::testing {
namespace {

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string program_path(const std::string& name) {
  const char* folder = std::getenv("BLOOMFRONT_PROGRAMS");
  return (folder != nullptr ? folder : BLOOMFRONT_BINARY_DIR "/bin") + ("/" + name);
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string bloomfront_program() { return program_path("bloomfront"); }
std::string worker_program() { return program_path("bloomfront-worker"); }

Process::Process(const Words& command, const ProcessOptions& options) : name_(command.at(0)) {
  const std::array streams{streams_ / "in", streams_ / "out", streams_ / "err"};
  for (const auto& stream : streams) write_file(stream, stream == streams[0] ? options.input : "");
  const Words words =
      options.environment.empty() ? command : Words{"env"} + options.environment + command;
  const std::vector<char*> arguments = pointers_to(words);

  pid_ = ::fork();
  if (pid_ < 0) throw std::runtime_error("cannot start " + name_);
  if (pid_ > 0) return;
  // Other threads may hold locks, so nothing here allocates.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setpgid(0, 0);
  for (const int number : {SIGINT, SIGPIPE}) std::signal(number, SIG_DFL);
  for (int fd = 0; fd < 3; ++fd) {
    ::dup2(::open(streams[fd].c_str(), O_CLOEXEC | (fd == 0 ? O_RDONLY : O_WRONLY | O_APPEND)), fd);
  }
  if (options.max_file_bytes) {
    const rlimit limit{*options.max_file_bytes, *options.max_file_bytes};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  if (options.directory.empty() || ::chdir(options.directory.c_str()) == 0) {
    ::execvp(arguments[0], arguments.data());
  }
  ::_exit(127);
}

Process::~Process() {
  if (finished_) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Process::running() {
  int status = 0;
  if (!finished_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    finished_ = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
                 .out = out(),
                 .err = err()};
  }
  return !finished_;
}

std::vector<pid_t> Process::children() const {
  std::vector<pid_t> children;
  std::error_code gone;
  const std::string tasks = "/proc/" + std::to_string(pid_) + "/task";
  for (const auto& task : std::filesystem::directory_iterator(tasks, gone)) {
    std::ifstream list(task.path() / "children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

std::uint64_t Process::peak_bytes() const {
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoull(line.substr(6)) * 1024;
  }
  throw std::runtime_error(name_ + " has ended");
}

void Process::signal(int number) {
  if (running()) ::kill(pid_, number);
}

Finished Process::wait(std::chrono::milliseconds timeout) {
  if (!eventually([this] { return !running(); }, timeout)) {
    throw std::runtime_error(name_ + " is still running; it said:\n" + err());
  }
  return *finished_;
}

Finished run(const Words& command, const ProcessOptions& options) {
  return Process(command, options).wait();
}

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (int pause = 1; !condition(); pause = std::min(pause + 1, 10)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
  }
  return true;
}

int free_port() {
  std::random_device random;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const int port = std::uniform_int_distribution(20'000, 32'000)(random);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int failed = ::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
    ::close(socket);
    if (failed == 0) return port;
  }
  throw std::runtime_error("no loopback port is free");
}

}  // namespace bloomfront::testing
