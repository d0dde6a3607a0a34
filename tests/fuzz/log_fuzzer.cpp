// Input: one byte of options, then a log file.
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

#include "filter/logs/url_reader.h"
#include "tests/fuzz/fuzzing.h"

namespace bloomfront::fuzzing {
namespace {

std::string file_holding(std::string_view bytes) {
  static const int file = memfd_create("log", 0);
  require(ftruncate(file, 0) == 0 &&
              pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()),
          "the input can be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

LogOptions chosen_options(unsigned choice) {
  LogOptions options;
  const unsigned format = choice & 15;
  if (format <= static_cast<unsigned>(LogFormat::kSquid))
    options.format = static_cast<LogFormat>(format);
  if ((choice & 16) != 0) options.column = (choice & 128) != 0 ? "2" : "url";
  if ((choice & 32) != 0) options.base = "http://a.test";
  options.read_times = (choice & 64) != 0;
  return options;
}

}  // namespace

void run(std::string_view input) {
  const LogOptions options = chosen_options(take_choice(input));
  try {
    UrlReader reader(file_holding(input), options);
    std::uint64_t line = 1;
    std::string copy;  // Copying makes AddressSanitizer check each view.
    for (UrlBatch batch; reader.next(batch);) {
      for (const UrlRecord& record : batch.records) {
        require(record.line >= line && record.line <= reader.lines().lines(),
                "records come in order");
        line = record.line;
        copy = record.url;
      }
      for (const BadLine& bad : batch.bad) {
        require(!bad.reason.empty(), "a bad line has a reason");
        copy = bad.text;
      }
      copy = reader.description() + reader.doubt();
    }
  } catch (const std::invalid_argument&) {  // The two refusals that UrlReader promises.
  } catch (const std::runtime_error&) {
  }
}

}  // namespace bloomfront::fuzzing
