#include "filter/bloom/stage.h"

#include <stdexcept>

#include "filter/bloom/detail/pipeline.h"

namespace bloomfront {

Stage::Stage(const StagePlan& stage_plan, Pages::Use use)
    : plan(stage_plan),
      filter(plan.shape, detail::mix(detail::mix(plan.first) + plan.capacity), use) {}

void Stage::fill(Journal::Reader& reader, std::uint64_t to,
                 const std::function<void(std::uint64_t)>& on_run) {
  for (auto run = reader.next(); !run.empty(); run = reader.next()) {
    filter.add(run);
    on_run(run.size());
  }
  // A filter with keys missing would admit them again.
  if (filled_to() != to) {
    throw std::runtime_error("the fingerprint journal is damaged: reading up to entry " +
                             format_count(to) + " ended at " + format_count(filled_to()));
  }
}

BackgroundFold::BackgroundFold(const StagePlan& plan, Journal& journal)
    : plan_(plan),
      stage_(std::async(std::launch::async, [this, reader = journal.read(plan.first, plan.end())] {
        Stage stage(plan_);
        stage.fill(*reader, plan_.end(), [this](std::uint64_t) {
          if (abandoned_) throw std::runtime_error("the fold was abandoned");
        });
        return stage;
      })) {}

BackgroundFold::~BackgroundFold() { abandoned_ = true; }

}  // namespace bloomfront
