#include "operations/fourier/problem.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/particles/dataset.hpp"
#include "cryo/point_group.hpp"
#include "operations/fourier/forecast.hpp"
#include "operations/fourier/insertion/saved_sums.hpp"
#include "operations/fourier/plan.hpp"

namespace asterism::fourier {
namespace {

cryo::Dataset open_dataset(runtime::Run& run, const FourierOptions& options,
                           const cryo::DatasetOptions& reading,
                           const std::optional<pipeline::StreamShape>& stream) {
  if (stream) return describe_optics(reading, stream->image.width);
  if (reading.input.array) return take_arrays(reading, options.particles);
  run.expect_at_least(least_forecast(options));
  return load_dataset(run.engine(), reading);
}

// In the order in which checkpoints of format 1 list them.
std::vector<std::filesystem::path> format_1_inputs(const FourierOptions& options,
                                                   const cryo::Dataset& data) {
  std::vector<std::filesystem::path> paths = data.set.side_files;
  paths.push_back(data.set.path);
  for (const cryo::Stack& stack : data.stacks) paths.push_back(stack.path);
  paths.insert(paths.end(), {options.fsc_curve, options.symmetry});
  return paths;
}

int map_box(const FourierOptions& options, const cryo::Dataset& data) {
  const int box = options.map_box.value_or(divide_up(data.box, options.binning));
  if (box < cryo::smallest_box) {
    fail_input("`binning` {} leaves a box of {}; expected at least {}", options.binning, box,
               cryo::smallest_box);
  }
  return box;
}

// cryoSPARC puts the two-fold axis of Dn on y.
std::string symmetry_for(const FourierOptions& options, const cryo::Dataset& data) {
  const bool is_turned =
      data.set.source == io::MetadataFormat::cryosparc && cryo::is_odd_dihedral(options.symmetry);
  return options.symmetry + (is_turned ? "y" : "");
}

// Empty without a Wiener filter.
std::vector<double> fsc_for(const FourierOptions& options, int box, double pixel_size) {
  if (!options.fsc_curve.empty()) return cryo::read_fsc_table(options.fsc_curve, box, pixel_size);
  if (!options.fsc.empty() && std::ssize(options.fsc) != box / 2 + 1)
    fail_input("`fsc` has {} values; expected one for each shell from 0 to {}", options.fsc.size(),
               box / 2);
  for (const double value : options.fsc) check_range("a value of `fsc`", value, -1, 1);
  return options.fsc;
}

void describe_input(const Problem& problem, const RunOptions& run) {
  const io::ParticleSet& set = problem.data.set;
  if (!set.images.empty()) {
    log(run, LogLevel::info, "{}: {} of {}, in {} and {}", set.path.string(), set.particles.size(),
        counted(set.rows, "row"), counted(problem.data.stacks.size(), "stack"),
        counted(set.optics.size(), "optics group"));
  }
  for (const std::string& note : set.notes) log(run, LogLevel::info, "{}", note);
  if (problem.symmetry != problem.options.symmetry) {
    log(run, LogLevel::info, "taking {} as {}, because cryoSPARC puts a two-fold axis on y",
        problem.options.symmetry, problem.symmetry);
  }
  log(run, LogLevel::info, "map of {}^3{}: {}", problem.geometry.box,
      problem.data.has_pixel_size ? fmt::format(" at {:.6g} Å", problem.geometry.pixel_size) : "",
      describe_method(problem.options));
  for (const std::string& warning : set.warnings) log(run, LogLevel::warning, "{}", warning);
}

}  // namespace

Problem::Problem(runtime::Run& run, const FourierOptions& given,
                 std::optional<pipeline::StreamShape> its_stream)
    : options(resolve_options(given, run.options(), its_stream.has_value())),
      stream(its_stream),
      refuses_defocus(given.ctf == CtfMode::automatic && options.ctf == CtfMode::off &&
                      options.peer == Peer::none),
      data(open_dataset(run, options, reading, stream)),
      particles(stream ? static_cast<std::size_t>(stream->count) : data.set.images.size()),
      geometry(options, map_box(options, data),
               options.map_pixel_size.value_or(options.binning * data.pixel_size)),
      sampling(options, geometry, data.set.optics),
      symmetry(symmetry_for(options, data)),
      symmetry_passes(plan_symmetry_passes(options, geometry, cryo::point_group(symmetry))),
      normaliser(options, geometry, fsc_for(options, geometry.box, pixel_size())),
      screen(options.skip_bad_images) {
  OutputPlan files;
  for (const MapClass& one : classes) files.add(outputs.emplace_back(options, one.number).plan());
  if (options.each_class) files.add(plan_other_classes(options, files, class_key(*this)));
  files.files.push_back({options.checkpoint.file});
  run.check_outputs(files, pipeline::with_sample(list_settings(*this), {images_in(options)})
                               .add("box", data.box)
                               .add("batch size", options.batch_size)
                               .add("batches in flight", options.batches_in_flight)
                               .add("checkpoint", options.checkpoint.file.string()));
  check_memory(run.engine(), *this);
  describe_input(*this, run.options());
  if (stream) return;
  sampling.sort_particles(data.set, data.set.images);
  screen.sample(run.engine(), data);
  run.open_checkpoint(options.checkpoint, list_settings(*this), format_1_inputs(options, data),
                      checkpoint_shape(*this));
}

std::size_t Problem::pixels_per_image() const {
  int box = 0;
  for (const ImageGrid& grid : sampling.grids()) box = std::max(box, grid.box);
  return static_cast<std::size_t>(box) * static_cast<std::size_t>(box);
}

std::size_t Problem::samples_per_image() const {
  std::size_t samples = 0;
  for (const ImageGrid& grid : sampling.grids()) samples = std::max(samples, grid.layout.size());
  return samples * static_cast<std::size_t>(sampling.spectra_per_image());
}

}  // namespace asterism::fourier
