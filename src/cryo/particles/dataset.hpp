#pragma once

#include <filesystem>
#include <vector>

#include "codelets/fourier/spectra/levels.hpp"
#include "cryo/particles/options.hpp"
#include "io/core/strided_images.hpp"
#include "io/images/images.hpp"
#include "io/particles/particles.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// A stack of particle images, in a file or in memory.
struct Stack {
  /// Of its particles' images.
  [[nodiscard]] int box() const { return cut_box > 0 ? cut_box : layout.width; }

  std::filesystem::path path;
  io::ImageLayout layout;
  /// If set, the images are here and not in a file.
  std::optional<io::StridedImages> memory{};
  /// Of each image, if they are on a GPU, which has measured them.
  std::vector<fourier::Levels> levels{};
  /// The number of the first stack that is the same file, under whichever name.
  std::uint32_t file = 0;
  /// If not 0, this is a tilt series, from which images of this box are cut.
  int cut_box = 0;
};

/// Particles whose images are known to exist. Every OpticsGroup has its box and its pixel size, and
/// every particle its half if halves are wanted.
struct Dataset {
  io::ParticleSet set;
  /// By ParticleImage::stack.
  std::vector<Stack> stacks;
  /// Of the map, unless the options say otherwise.
  int box = 0;
  double pixel_size = 0;
  /// If false, every pixel size is 1, and lengths are in pixels.
  bool has_pixel_size = true;
  /// How the file was read otherwise than on RELION's command line, which changes the sums.
  std::vector<std::string> departures;

  /// "particles.star, row 7", or "particle 6" of an array.
  [[nodiscard]] std::string place_of(const io::ParticleImage& particle) const;
};

/// The numbers of particles in all, and in the first half.
struct ParticleCounts {
  double all = 0;
  double first_half = 0;

  void add(const Dataset& data);
  /// Refuses too few for the maps that are wanted.
  void check(const DatasetOptions& options) const;
};

Dataset load_dataset(const runtime::Engine& engine, const DatasetOptions& options);

/// Tells one selection of rows from another.
std::uint32_t checksum_of_rows(const Dataset& data);

/// From the options' table, without stacks. Optics groups that have no box get this one.
Dataset load_poses(const DatasetOptions& options, int box);

// Datasets of images that are in the caller's memory.

/// The optics of images of this box, and no particles. Refuses options that only files can meet.
Dataset describe_optics(const DatasetOptions& options, int box);

/// Gives such a Dataset these particles, less those that the options or their weight leave out.
void take_particles(const DatasetOptions& options, const std::vector<Particle>& particles,
                    Dataset& data);

/// The same, with an image for each.
void take_images(const DatasetOptions& options, const Array& images,
                 const std::vector<Particle>& particles, Dataset& data);

/// From the options' own array.
Dataset take_arrays(const DatasetOptions& options, const std::vector<Particle>& particles);

}  // namespace asterism::cryo
