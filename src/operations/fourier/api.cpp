#include "asterism/fourier.hpp"
#include "cryo/particles/arrays.hpp"
#include "operations/fourier/insertion/intake.hpp"
#include "operations/fourier/options.hpp"
#include "operations/fourier/stream.hpp"

namespace asterism {

FourierResult reconstruct_fourier(Runtime& runtime, const FourierOptions& given,
                                  const RunOptions& run_options) {
  using namespace fourier;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    const FourierOptions options = resolve_options(given, run.options());
    Dataset data = options.input.array ? take_arrays(options) : load_dataset(run.engine(), options);
    const std::size_t particles = data.set.particles.size();
    Reconstruction reconstruction(run, options, data, particles);
    sort_particles(data.set.particles, reconstruction.demand().sampling);
    reconstruction.screen().sample(run.engine(), data);

    const auto checkpoint = runtime::Checkpoint::open(
        run, options.checkpoint, reconstruction.settings(), data.format_1_inputs(options),
        checkpoint_shape(reconstruction.demand()));
    reconstruction.start();
    ParticleCounts counts;
    counts.add(data);
    FourierResult result = reconstruction.finish(
        insert_particles(run, reconstruction, data, checkpoint.get()), counts);
    if (checkpoint) checkpoint->discard();
    return result;
  });
}

}  // namespace asterism
