#include "operations/backproject/executor.hpp"
#include "pipeline/stream.hpp"

namespace asterism {

BackprojectResult backproject_scan(Runtime& runtime, const BackprojectOptions& options,
                                   const RunOptions& run) {
  return pipeline::run_operation<backproject::Problem, backproject::Executor>(runtime, options,
                                                                              run);
}

struct BackprojectStream::State : pipeline::Stream<backproject::Problem, backproject::Executor> {
  using Stream::Stream;
};

BackprojectStream::BackprojectStream(Runtime& runtime, BackprojectOptions options,
                                     const ImageShape& shape, int views, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), shape, views, std::move(run))) {}

BackprojectStream::~BackprojectStream() = default;
BackprojectStream::BackprojectStream(BackprojectStream&&) noexcept = default;
BackprojectStream& BackprojectStream::operator=(BackprojectStream&&) noexcept = default;

void BackprojectStream::add(int first_view, const Array& views) { state_->add(views, first_view); }

BackprojectResult BackprojectStream::finish() { return state_->finish(); }

}  // namespace asterism
