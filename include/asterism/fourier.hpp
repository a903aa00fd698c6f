#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "asterism/checkpoint.hpp"
#include "asterism/input.hpp"
#include "asterism/particles.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

enum class Interpolation {
  /// A Kaiser-Bessel blob around every sample, as in Xmipp.
  blob,
  /// The nearest voxel, with the blob applied once at the end: Xmipp's --fast.
  nearest,
  /// Eight voxels, as in relion_reconstruct --skip_gridding.
  trilinear
};

struct EwaldOptions {
  /// Of the particle, in Å. Needed unless both masking and weighting are off.
  std::optional<double> mask_diameter;
  bool masking = true;
  int mask_edge_pixels = 3;
  int sectors = 2;
  bool weighting = true;
  bool reverse_curvature = false;
};

ASTERISM_API OptionTable options_of(EwaldOptions& options);

/// docs/guide/fourier.md explains each of these under its flag.
struct FourierOptions {
  /// A .star, .xmd or .cs file, or an optimisation set; "block@file" picks a block. Or square
  /// images.
  Input input;
  /// For images in an array: one for each, and what their CTF needs beside `image_pixel_size`.
  /// They have a CTF if `optics` has a voltage.
  std::vector<Particle> particles;
  Optics optics;
  /// .mrc or .vol. If empty, the result has the maps.
  std::string output;
  /// Tried first for the stacks.
  std::filesystem::path data_folder;
  std::vector<std::string> ignored_columns;

  std::optional<int> subset;
  std::optional<int> class_number;
  bool use_weights = false;
  bool use_figure_of_merit = false;

  /// In Å: of the images, in place of the input's; and of the map, if it is to differ.
  std::optional<double> image_pixel_size;
  std::optional<double> map_pixel_size;
  std::optional<int> map_box;

  Interpolation interpolation = Interpolation::blob;
  /// Trilinear insertion does not pad the images.
  double image_padding = 2;
  double volume_padding = 2;
  /// In cycles per pixel, and in Å. The lower of the two applies.
  double max_frequency = 0.5;
  std::optional<double> max_resolution;
  double blob_radius = 1.9;
  int blob_order = 0;
  double blob_alpha = 15;
  /// Xmipp's shifts, threshold and radial scale, to the letter.
  bool xmipp_compatible = false;
  bool divide_by_weights = true;
  /// A STAR table of the FSC, for a Wiener filter.
  std::filesystem::path fsc_curve;

  CtfMode ctf = CtfMode::automatic;
  double min_ctf = 0.01;
  bool phase_flipped = false;
  bool only_flip_phases = false;
  bool intact_first_peak = false;
  std::optional<EwaldOptions> ewald;

  /// A point group's name, or a file of axes.
  std::string symmetry = "c1";
  int helical_units = 1;
  /// In Å and degrees.
  double helical_rise = 0;
  double helical_twist = 0;

  /// Also writes NAME_half1, NAME_half2, NAME_fsc.star and NAME_fsc.svg beside the output.
  bool half_maps = false;
  /// If set, also writes the half maps as ROOT_1_recons.vol and ROOT_2_recons.vol.
  std::string xmipp_half_map_root;

  /// Images in a batch, and batches in flight. 0 chooses by the machine.
  int batch_size = 0;
  int batches_in_flight = 0;

  CheckpointOptions checkpoint;

  Peer peer = Peer::none;
  /// The files that hold the other fields of a .cs input.
  std::vector<std::filesystem::path> passthrough;
  /// The map's voxels are this many pixels wide, in a box that covers the images.
  int binning = 1;
  /// Negates the images, for particles that are dark on a light ground.
  bool invert = false;
  /// Pads each image as it is, without first subtracting the mean of its corners.
  bool keep_background = false;
  /// Leaves out the images that would be refused: not finite, blank, or far from the rest.
  bool skip_bad_images = false;

  /// If `input` is a table: one image for each of its rows, in place of the stacks that it names.
  std::optional<Array> images;
  /// In place of `optics`, if the particles have several.
  std::vector<Optics> optics_groups;
  /// In place of the file `fsc_curve`: the FSC of the half maps at each shell from 0 to box / 2.
  std::vector<double> fsc;
  /// If set, the map and its halves go there, and not into the result.
  Destination into;
  std::array<Destination, 2> halves_into;

  RowSelection selection;
  /// Makes a map of each class, as NAME_class001 and so on, or in the result's `classes`.
  bool each_class = false;
  /// For particles of tilt series: the table of tomograms, if `input` is no optimisation set.
  std::filesystem::path tomograms;
  /// Cuts images of this box from the tilt series, in place of the particles' own stacks.
  std::optional<int> cut_box;
};

ASTERISM_API OptionTable options_of(FourierOptions& options);

/// The map of one class. The members are as in FourierResult.
struct ClassMap {
  int number = 0;
  std::uint64_t particles = 0;
  std::optional<double> resolution;
  bool resolution_is_limit = false;
  std::vector<float> values;
  std::array<std::vector<float>, 2> halves;
};

struct FourierResult {
  std::uint64_t particles = 0;
  int box = 0;
  /// In Å; 0 if the input does not give it.
  double pixel_size = 0;
  /// Where the FSC of the half maps falls below 0.143: in Å, or in pixels if `pixel_size` is 0.
  std::optional<double> resolution;
  /// As [z][y][x], if no output was named.
  std::vector<float> values;
  std::array<std::vector<float>, 2> halves;
  /// The FSC never falls that far, and `resolution` is only the limit of what the map can show.
  bool resolution_is_limit = false;
  /// Those that `skip_bad_images` left out, counted from 1 in the table, array or stream.
  std::vector<std::uint32_t> skipped_rows;
  /// With `each_class`, by rising number. They have the maps and the resolutions.
  std::vector<ClassMap> classes;
  /// The file of the first half map, if there is one, with which post-processing starts.
  std::filesystem::path first_half;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API FourierResult reconstruct_fourier(Runtime& runtime, const FourierOptions& options,
                                               const RunOptions& run = {});

/// Inserts square images of one box as they arrive. The options name no input and no particles.
/// docs/guide/library.md has the rules that streams share.
class ASTERISM_API FourierStream {
 public:
  FourierStream(Runtime& runtime, FourierOptions options, int box, RunOptions run = {});
  ~FourierStream();
  FourierStream(FourierStream&&) noexcept;
  FourierStream& operator=(FourierStream&&) noexcept;

  void add(const Array& images, const std::vector<Particle>& particles);
  FourierResult finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
