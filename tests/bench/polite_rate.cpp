// Crawls slow mock hosts with 8 workers at the default delay, and prints the rate that the server
// saw beside the rate that politeness allows. Usage: polite_rate HOSTS PAGES-A-HOST
#include <fmt/core.h>

#include <map>

#include "tests/support/mock_server.h"
#include "tests/support/process.h"

int main(int argc, char** argv) {
  using namespace bloomfront::testing;
  using namespace std::chrono_literals;
  using Seconds = std::chrono::duration<double>;
  constexpr auto kDelay = 1s;
  constexpr auto kAnswerTime = 200ms;
  if (argc != 3) return 2;
  const int hosts = std::atoi(argv[1]);
  const int pages = std::atoi(argv[2]);

  const MockServer server([&](const HttpRequest& request) {
    const int next = std::atoi(request.target.c_str() + 1) + 1;
    return page_linking({std::to_string(next % pages)}, kAnswerTime);
  });
  std::string seeds;
  for (int host = 0; host < hosts; ++host) seeds += server.url("/0", host) + "\n";
  const TempDir directory;
  const Finished crawl = run({bloomfront_program(), "crawl", "--seeds", "-", "--dir",
                              directory / "crawl", "--workers", "8"},
                             {.input = seeds});

  const std::vector<HttpRequest> requests = server.requests();
  if (crawl.status != 0 || std::ssize(requests) != hosts * (pages + 1)) {
    fmt::print(stderr, "the crawl made {} requests:\n{}", requests.size(), crawl.err);
    return 1;
  }
  std::map<std::string, HttpRequest::Time> last_end;
  for (const HttpRequest& request : requests) {
    if (last_end.contains(request.address) &&
        request.started - last_end[request.address] < kDelay) {
      fmt::print(stderr, "the delay was broken on {}\n", request.address);
      return 1;
    }
    last_end[request.address] = request.ended;
  }
  const Seconds taken = requests.back().ended - requests.front().started;
  const Seconds least = (pages + 1) * kAnswerTime + pages * kDelay;
  const auto count = static_cast<double>(requests.size());
  fmt::print("{{\"rate\": {}, \"allowed\": {}}}\n", count / taken.count(), count / least.count());
}
