#include "operations/integrate/executor.hpp"
#include "pipeline/stream.hpp"

namespace asterism {

IntegrateResult integrate_frames(Runtime& runtime, const IntegrateOptions& options,
                                 const RunOptions& run) {
  return pipeline::run_operation<integrate::Problem, integrate::Executor>(runtime, options, run);
}

struct IntegrateStream::State : pipeline::Stream<integrate::Problem, integrate::Executor> {
  using Stream::Stream;
};

IntegrateStream::IntegrateStream(Runtime& runtime, IntegrateOptions options,
                                 const ImageShape& shape, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), shape, frames::planned_frames,
                                     std::move(run))) {}

IntegrateStream::~IntegrateStream() = default;
IntegrateStream::IntegrateStream(IntegrateStream&&) noexcept = default;
IntegrateStream& IntegrateStream::operator=(IntegrateStream&&) noexcept = default;

IntegrateResult IntegrateStream::add(const Array& frames, const std::vector<double>& monitor,
                                     const std::optional<Array>& variance) {
  const auto batch = state_->add(frames, integrate::BatchValues{monitor, variance});
  return state_->executor().curves_of(batch);
}

void IntegrateStream::finish() { state_->finish(); }

}  // namespace asterism
