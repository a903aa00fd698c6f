#include "base/checks.hpp"
#include "cryo/particles/arrays.hpp"
#include "operations/fourier/insertion/intake.hpp"
#include "operations/fourier/options.hpp"
#include "operations/fourier/reconstruction.hpp"
#include "pipeline/streamed_run.hpp"

namespace asterism {
namespace fourier {
namespace {

FourierOptions stream_options(const FourierOptions& options, const RunOptions& run) {
  refuse_if(!options.input.empty() || !options.particles.empty(),
            "a stream takes its particles from add(), not from the options");
  refuse_if(!options.checkpoint.file.empty(), "a stream cannot have a checkpoint");
  return resolve_options(options, run);
}

/// The sums of a FourierStream.
class Arrivals {
 public:
  Arrivals(runtime::Run& run, const FourierOptions& options, int box)
      : run_(run),
        options_(stream_options(options, run.options())),
        refuses_defocus_(options.ctf == CtfMode::automatic && options_.ctf == CtfMode::off &&
                         options_.peer == Peer::none),
        optics_(describe_optics(options_, box)),
        reconstruction_(run, options_, optics_, planned_particles) {
    reconstruction_.start();
    sums_ = reconstruction_.empty_sums();
    intake_ = std::make_unique<Intake>(reconstruction_.volume(), sums_, reconstruction_.demand(),
                                       reconstruction_.plan(), reconstruction_.screen(), 0,
                                       run.options());
    reconstruction_.volume().job().wait();
  }

  [[nodiscard]] Dataset check(const Array& images, const std::vector<Particle>& particles) const {
    Dataset data = optics_;
    take_images(options_, images, particles, data);
    refuse_if(
        refuses_defocus_ && std::ranges::any_of(particles, &Particle::defocus_u),
        "the particles have a defocus, but the options have no optics; give those, or set ctf "
        "to off");
    if (!options_.skip_bad_images) reconstruction_.screen().check(run_.engine(), data);
    return data;
  }

  void add(Dataset& data) {
    reconstruction_.screen().sample(run_.engine(), data);
    reconstruction_.screen().rows_before = rows_;
    rows_ += static_cast<std::uint32_t>(data.set.rows);
    for (const ImageBatch batch : make_batches(data.set.particles, reconstruction_.demand(),
                                               reconstruction_.plan().batch_size, 1))
      intake_->insert(data, batch);
    intake_->drain();
    counts_.add(data);
  }

  /// Only a rank that is alone can tell, and so go on after the refusal.
  void check_own_end() const {
    if (run_.ranks().count() == 1) counts_.check(options_);
  }

  FourierResult finish() {
    intake_.reset();
    const std::vector<double> all = run_.ranks().sum({counts_.all, counts_.first_half});
    reconstruction_.sum_over_ranks(sums_, run_.ranks().count());
    return reconstruction_.finish(std::move(sums_), {all[0], all[1]});
  }

 private:
  /// Enough that the machine alone decides the size of a batch.
  static constexpr std::size_t planned_particles = 1 << 16;

  runtime::Run& run_;
  FourierOptions options_;
  bool refuses_defocus_;
  Dataset optics_;
  Reconstruction reconstruction_;
  std::vector<Sums> sums_;
  std::unique_ptr<Intake> intake_;
  ParticleCounts counts_;
  std::uint32_t rows_ = 0;
};

}  // namespace
}  // namespace fourier

struct FourierStream::State : pipeline::StreamedRun<FourierOptions, fourier::Arrivals> {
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
