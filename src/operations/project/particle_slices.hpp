#pragma once

#include <algorithm>

#include "asterism/project.hpp"
#include "codelets/project/slices.hpp"
#include "cryo/optics_phases.hpp"
#include "cryo/particles/stacks.hpp"

namespace asterism::project {

/// Checks the options, and settles whether there is a CTF.
ProjectOptions resolve_options(ProjectOptions options, const RunOptions& run);

cryo::DatasetOptions reading_for(const ProjectOptions& options);

/// The particles of a projection, and the slice of a map that each one sees.
class ParticleSlices {
 public:
  /// `stated_pixel_size` is that of the map's header, or 0.
  ParticleSlices(const runtime::Engine& engine, const ProjectOptions& options, int map_box,
                 double stated_pixel_size, const RunOptions& run);

  [[nodiscard]] CentralSlice slice_of(const io::ParticleImage& particle) const;

  /// With the sign of the map. Refuses pixels that are not finite.
  void read_image(cryo::StackReader& reader, const io::ParticleImage& image,
                  std::span<float> pixels) const;

  [[nodiscard]] int count() const { return static_cast<int>(data.set.images.size()); }
  [[nodiscard]] std::size_t image_size() const {
    return static_cast<std::size_t>(box) * static_cast<std::size_t>(box);
  }
  /// Of the first image, in Å; 0 if it is not known.
  [[nodiscard]] double pixel_size() const {
    return data.has_pixel_size ? data.set.optics[data.set.images.front().optics].pixel_size : 0;
  }
  /// The highest frequency that is projected, in 1/Å.
  [[nodiscard]] double cutoff() const {
    return std::min(spectrum.radius / (spectrum.padded_box() * map_pixel_size),
                    0.5 / data.set.usual_pixel_size());
  }

  /// In the order of their table. They have stacks only for a subtraction.
  cryo::Dataset data;
  /// Of the images.
  int box;
  /// In Å, or in the images' pixels if those have no size.
  double map_pixel_size;
  MapSpectrum spectrum;
  bool has_ctf;

 private:
  /// Along a ray.
  double voxel_length_;
  bool intact_first_peak_;
  std::vector<cryo::OpticsPhases> phases_;
};

}  // namespace asterism::project
