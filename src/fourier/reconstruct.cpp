#include "asterism/fourier.hpp"
#include "fourier/arrays.hpp"
#include "fourier/options.hpp"
#include "fourier/stream.hpp"

namespace asterism {

FourierResult reconstruct_fourier(Runtime& runtime, const FourierOptions& options,
                                  const RunOptions& run_options) {
  using namespace fourier;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    check_options(options);
    Dataset data = options.input.array ? take_arrays(run.engine(), options)
                                       : load_dataset(run.engine(), options);
    const std::size_t particles = data.set.particles.size();
    Reconstruction reconstruction(run, options, data, particles);
    const auto checkpoint = runtime::Checkpoint::open(
        run, options.checkpoint, list_settings(options).add("particles", particles),
        data.format_1_inputs(options), checkpoint_shape(reconstruction.demand()));
    reconstruction.start();
    FourierResult result = reconstruction.finish(
        insert_particles(run, reconstruction, data, checkpoint.get()), particles);
    if (checkpoint) checkpoint->discard();
    return result;
  });
}

}  // namespace asterism
