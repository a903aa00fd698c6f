#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "asterism/geometry.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

struct ParticleSimulation {
  /// NAME.star. The images go to NAME.mrcs, or to numbered stacks if there are over 10,000, and
  /// the phantom to NAME_truth.mrc.
  std::filesystem::path output;
  int count = 1000;
  int box = 64;
  /// In Å.
  double pixel_size = 2;
  bool ctf = true;
  /// The largest shift along each axis, in pixels.
  double max_shift = 3;
  /// The noise's standard deviation over the signal's.
  double noise = 0.5;
  std::uint64_t seed = 1;
};

ASTERISM_API OptionTable options_of(ParticleSimulation& options);

/// Writes exact projections of a phantom of Gaussians, at random poses, as a RELION 3.1 data set.
ASTERISM_API void simulate_particles(Runtime& runtime, const ParticleSimulation& simulation,
                                     const RunOptions& run = {});

/// Lengths and angles are as in BackprojectOptions.
struct ScanSimulation {
  /// NAME.h5 for DXchange, or a folder with a slash for TIFF files in projections, flats and darks.
  std::string output;
  /// If set, the phantom's slices are written there, on the default grid of a reconstruction.
  std::string truth;
  int width = 256;
  int height = 64;
  int views = 360;
  /// By default the detector's middle, and 180 degrees for parallel tomography or else 360.
  std::optional<double> centre_x;
  std::optional<double> overall_angle;
  double lamino_angle = 90;
  double roll_angle = 0;
  /// In the middle of the open beam.
  double counts = 20000;
  bool noise = true;
  /// The deviation of the errors in gain, one for each column, that the flats do not show.
  double stripes = 0;
  std::uint64_t seed = 1;
  /// These four are as in a CircularScan. A fan and a cone need both distances.
  BeamShape beam = BeamShape::parallel;
  double detector_width = 1;
  std::optional<double> source_origin;
  std::optional<double> origin_detector;
};

ASTERISM_API OptionTable options_of(ScanSimulation& options);

/// Writes exact projections of a phantom of spheres as 16-bit counts, with flats and darks.
ASTERISM_API void simulate_scan(Runtime& runtime, const ScanSimulation& simulation,
                                const RunOptions& run = {});

enum class DiffractionSample { powder, object };

struct FrameSimulation {
  /// NAME_master.h5. Beside it go the data files, a powder's true curve in NAME_truth.xy and,
  /// unless `poni` is set, the geometry in NAME.poni.
  std::filesystem::path output;
  DiffractionSample sample = DiffractionSample::powder;
  /// For the object: degrees from one frame to the next; by default half a turn in all.
  std::optional<double> angle_step;
  /// For the object: if set, its pattern is written to this .npy file, as a cube as wide as the
  /// frames.
  std::filesystem::path truth;
  int count = 10;
  /// A detector by pyFAI's name, or rows and columns without gaps, or a PONI file. By default an
  /// Eiger 4M, or for the object 568 x 568.
  std::string detector;
  std::optional<std::array<int, 2>> shape;
  std::filesystem::path poni;
  /// Photons in a pixel of a powder's background, or at the edge of the object's pattern.
  double counts = 1;
  bool noise = true;
  int bits = 32;
  /// Otherwise the compression is plain LZ4.
  bool bitshuffle = true;
  int frames_per_file = 1000;
  std::uint64_t seed = 1;
};

ASTERISM_API OptionTable options_of(FrameSimulation& options);

/// Writes powder rings, or the speckles of a turning object, as an Eiger does.
ASTERISM_API void simulate_frames(Runtime& runtime, const FrameSimulation& simulation,
                                  const RunOptions& run = {});

}  // namespace asterism
