#include "frontier/server/dropped_settings.h"

#include <fmt/core.h>

#include "frontier/core/crawl_record.h"

namespace bloomfront {

std::string check_dropped_settings(const GivenSettings& given, const Settings& settings,
                                   Storage& storage) {
  std::string record;
  std::string dropped;
  storage.get(meta_key(Meta::kGiven), record);  // A new crawl has none.
  for (Decoder in(record); !in.done();) {
    const std::string key(in.text());
    const std::string value = printable(in.text(), 80);
    const bool vital = in.number() != 0;
    if (given.contains(key)) continue;
    if (vital) {
      throw std::invalid_argument(fmt::format(
          "this crawl's last run had {0} = {1}; give that again, or `--{0} {2}` to go on without",
          key, value, key == "fetch.proxy" ? "none" : "false"));
    }
    dropped += fmt::format("{}{} = {}", dropped.empty() ? "" : ", ", key, value);
  }

  record.clear();
  for (const auto& [key, value] : given) {
    const bool vital = (key == "fetch.proxy" && !settings.fetch.proxy.empty()) ||
                       (key == "output.links" && settings.output.links);
    Encoder(record).fields(key, value, vital);
  }
  storage.put(meta_key(Meta::kGiven), record);
  return dropped.empty() ? "" : "The last run had these settings, and this one has not: " + dropped;
}

}  // namespace bloomfront
