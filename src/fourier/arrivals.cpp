#include "fourier/arrays.hpp"
#include "fourier/intake.hpp"
#include "fourier/options.hpp"
#include "fourier/reconstruction.hpp"
#include "runtime/checks.hpp"
#include "runtime/streamed_run.hpp"

namespace asterism {
namespace fourier {
namespace {

Dataset await_images(const FourierOptions& options, int box) {
  refuse_if(!options.input.empty() || !options.particles.empty(),
            "a stream takes its particles from add(), not from the options");
  refuse_if(!options.checkpoint.file.empty(), "a stream cannot have a checkpoint");
  check_options(options);
  return describe_optics(options, box);
}

/// The sums of a FourierStream.
class Arrivals {
 public:
  Arrivals(runtime::Run& run, const FourierOptions& options, int box)
      : run_(run),
        options_(options),
        optics_(await_images(options, box)),
        reconstruction_(run, options, optics_, planned_particles) {
    reconstruction_.start();
    sums_ = reconstruction_.empty_sums();
    intake_ = std::make_unique<Intake>(reconstruction_.volume(), sums_, reconstruction_.demand(),
                                       reconstruction_.plan(), 0, run.options());
    reconstruction_.volume().job().wait();
  }

  [[nodiscard]] Dataset check(const Array& images, const std::vector<Particle>& particles) const {
    Dataset data = optics_;
    take_images(run_.engine(), options_, images, particles, data);
    return data;
  }

  void add(Dataset& data) {
    for (const Batch batch : make_batches(data.set.particles, reconstruction_.demand(),
                                          reconstruction_.plan().batch_size, 1))
      intake_->insert(data, batch);
    intake_->drain();
    census_.add(data);
  }

  /// Only a rank that is alone can tell, and so go on after the refusal.
  void check_own_end() const {
    if (run_.ranks().count() == 1) census_.check(options_);
  }

  FourierResult finish() {
    intake_.reset();
    const std::vector<double> all = run_.ranks().sum({census_.all, census_.first_half});
    if (run_.ranks().is_first()) Census{all[0], all[1]}.check(options_);
    reconstruction_.sum_over_ranks(sums_, run_.ranks().count());
    return reconstruction_.finish(std::move(sums_), static_cast<std::size_t>(all[0]));
  }

 private:
  /// Enough that the machine alone decides the size of a batch.
  static constexpr std::size_t planned_particles = 1 << 16;

  runtime::Run& run_;
  const FourierOptions& options_;
  Dataset optics_;
  Reconstruction reconstruction_;
  std::vector<Sums> sums_;
  std::unique_ptr<Intake> intake_;
  Census census_;
};

}  // namespace
}  // namespace fourier

struct FourierStream::State : runtime::StreamedRun<FourierOptions, fourier::Arrivals> {
  using StreamedRun::StreamedRun;
};

FourierStream::FourierStream(Runtime& runtime, FourierOptions options, int box, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), std::move(run), box)) {}

FourierStream::~FourierStream() = default;
FourierStream::FourierStream(FourierStream&&) noexcept = default;
FourierStream& FourierStream::operator=(FourierStream&&) noexcept = default;

void FourierStream::add(const Array& images, const std::vector<Particle>& particles) {
  const fourier::Arrivals& arrivals = state_->work();
  if (images.size == 0 && particles.empty()) return;
  fourier::Dataset data = arrivals.check(images, particles);
  state_->advance([&](fourier::Arrivals& work) { work.add(data); });
}

FourierResult FourierStream::finish() {
  state_->work().check_own_end();
  return state_->finish();
}

}  // namespace asterism
