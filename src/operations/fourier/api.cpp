#include "operations/fourier/executor.hpp"
#include "pipeline/stream.hpp"

namespace asterism {

FourierResult reconstruct_fourier(Runtime& runtime, const FourierOptions& options,
                                  const RunOptions& run) {
  return pipeline::run_operation<fourier::Problem, fourier::Executor>(runtime, options, run);
}

struct FourierStream::State : pipeline::Stream<fourier::Problem, fourier::Executor> {
  using Stream::Stream;
};

FourierStream::FourierStream(Runtime& runtime, FourierOptions options, int box, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), ImageShape{box, box},
                                     fourier::planned_particles, std::move(run))) {}

FourierStream::~FourierStream() = default;
FourierStream::FourierStream(FourierStream&&) noexcept = default;
FourierStream& FourierStream::operator=(FourierStream&&) noexcept = default;

void FourierStream::add(const Array& images, const std::vector<Particle>& particles) {
  state_->add(images, particles);
}

FourierResult FourierStream::finish() { return state_->finish(); }

}  // namespace asterism
