#include "operations/regrid/executor.hpp"
#include "pipeline/stream.hpp"

namespace asterism {

RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options, const RunOptions& run) {
  using namespace regrid;
  if (!options.dry_run) return pipeline::run_operation<Problem, Executor>(runtime, options, run);
  return runtime::Run::perform(runtime.engine(), run, [&](runtime::Run& own) {
    const Problem problem(own, options);
    make_plan(own, problem);
    return problem.result();
  });
}

struct RegridStream::State : pipeline::Stream<regrid::Problem, regrid::Executor> {
  using Stream::Stream;
};

RegridStream::RegridStream(Runtime& runtime, RegridOptions options, const ImageShape& shape,
                           RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), shape, frames::planned_frames,
                                     std::move(run))) {}

RegridStream::~RegridStream() = default;
RegridStream::RegridStream(RegridStream&&) noexcept = default;
RegridStream& RegridStream::operator=(RegridStream&&) noexcept = default;

void RegridStream::add(const Array& frames, const std::vector<double>& angles,
                       const std::vector<double>& monitor) {
  state_->add(frames, regrid::FrameReadings{angles, monitor});
}

RegridResult RegridStream::finish() { return state_->finish(); }

}  // namespace asterism
