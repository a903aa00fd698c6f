#pragma once

#include <string>

#include "asterism/fourier.hpp"
#include "cryo/particles/image_screen.hpp"
#include "cryo/particles/options.hpp"
#include "operations/fourier/insertion/sampling.hpp"
#include "operations/fourier/inversion/inversion.hpp"
#include "operations/fourier/inversion/symmetry.hpp"
#include "operations/fourier/outputs.hpp"
#include "pipeline/array_frames.hpp"

namespace asterism::fourier {

/// Refuses values out of range and combinations that make no sense, naming the flag. In what it
/// returns, the input has decided an automatic CTF.
FourierOptions resolve_options(FourierOptions options, const RunOptions& run, bool is_stream);

inline bool wants_halves(const FourierOptions& options) {
  return options.half_maps || !options.xmipp_half_map_root.empty();
}

inline bool has_wiener_filter(const FourierOptions& o) {
  return !o.fsc.empty() || !o.fsc_curve.empty();
}

/// Trilinear insertion pads no image, and Xmipp pads them as they are.
inline bool removes_background(const FourierOptions& options) {
  return !options.keep_background && !options.xmipp_compatible &&
         options.interpolation != Interpolation::trilinear;
}

cryo::DatasetOptions dataset_options(const FourierOptions& options);

inline Input images_in(const FourierOptions& o) { return o.images ? Input(*o.images) : o.input; }

/// The particles that make one map and its halves: those of a class, or else all.
struct MapClass {
  /// Only with `each_class`.
  std::optional<int> number;
  std::size_t particles = 0;
  std::size_t images = 0;
};

/// By rising number. Takes those that cannot have the maps that are wanted out of the Dataset.
std::vector<MapClass> find_classes(const FourierOptions& options, cryo::Dataset& data);

/// The opened and checked input of a Fourier reconstruction.
struct Problem {
  Problem(runtime::Run& run, const FourierOptions& given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// The map's, in Å; 0 if it is not known.
  [[nodiscard]] double pixel_size() const { return data.has_pixel_size ? geometry.pixel_size : 0; }
  /// The sets of sums: one, or one for each half.
  [[nodiscard]] std::size_t parts() const { return wants_halves(options) ? 2 : 1; }
  [[nodiscard]] bool superposes() const { return !symmetry_passes.passes.empty(); }
  /// The most that any one image takes.
  [[nodiscard]] std::size_t pixels_per_image() const;
  [[nodiscard]] std::size_t samples_per_image() const;

  /// The input has decided an automatic CTF.
  FourierOptions options;
  cryo::DatasetOptions reading = dataset_options(options);
  std::optional<pipeline::StreamShape> stream;
  /// Set if the CTF is off only because a stream's options have no optics.
  bool refuses_defocus;
  /// In the order of sort_particles(). A stream's has only the optics.
  cryo::Dataset data;
  std::vector<MapClass> classes = find_classes(options, data);
  /// How many images to plan for.
  std::size_t particles;
  /// For each of the classes.
  std::vector<Outputs> outputs;
  MapGeometry geometry;
  SpectrumSampling sampling;
  /// The name of the point group, in RELION's axes.
  std::string symmetry;
  SymmetryPasses symmetry_passes;
  /// Of the whole map.
  WeightNormaliser normaliser;
  cryo::ImageScreen screen;
};

/// A text in the header of each class's map, by which the maps of one run know each other.
std::string class_key(const Problem& problem);

/// The settings that shape the map, for the log and for the map's header.
std::string describe_method(const FourierOptions& options);

/// All that shape the map, beside the input files. Checkpoints store these very words.
runtime::RunFingerprint list_settings(const Problem& problem);

}  // namespace asterism::fourier
