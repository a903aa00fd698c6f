#pragma once

#include <optional>
#include <span>
#include <vector>

#include "asterism/fourier.hpp"
#include "codelets/fourier/spectra/beams.hpp"
#include "codelets/fourier/view.hpp"
#include "cryo/optics_phases.hpp"
#include "operations/fourier/geometry.hpp"

namespace asterism::fourier {

/// The box and the layout of the spectrum, which the images of a batch have in common.
struct ImageGrid {
  int box = 0;
  int padded_box = 0;
  SpectrumLayout layout{};
  /// Flat views, on square grids that a stencil of 4 covers.
  bool is_plain = true;
  Formula formula = Formula::plain;
  std::optional<BeamMask> beam_mask;
};

/// The central sections of the particles: where their samples go and how they are filtered.
class SpectrumSampling {
 public:
  SpectrumSampling(const FourierOptions& options, const MapGeometry& geometry,
                   const std::vector<io::OpticsGroup>& optics);

  /// Two with the Ewald sphere, else one.
  [[nodiscard]] int spectra_per_image() const { return options_.ewald ? 2 : 1; }

  [[nodiscard]] const std::vector<ImageGrid>& grids() const { return grids_; }
  [[nodiscard]] std::size_t grid_of(const io::ParticleImage& particle) const {
    return groups_[particle.optics].grid;
  }

  [[nodiscard]] const ImageGrid& grid_for(const io::ParticleImage& particle) const {
    return grids_[grid_of(particle)];
  }

  /// By class and grid, and then into the order of the files, whatever that of the rows. It is the
  /// same for every plan.
  void sort_particles(const io::ParticleSet& set, std::span<io::ParticleImage> particles) const;

  /// Xmipp shifts the pixels themselves, so the filters must not.
  [[nodiscard]] bool shifts_pixels() const { return options_.xmipp_compatible; }

  /// Fills the entries of the batch's `image`th image, one for each of its spectra.
  void describe(const io::ParticleImage& particle, float background, int image, Filter* filters,
                SliceAxes* views, Surface* surfaces) const;

 private:
  /// An optics group, and the spacing of its samples in the volume.
  struct Group {
    io::OpticsGroup optics;
    std::size_t grid;
    /// The step (du, dv) of the padded image is this matrix, by rows, times it in voxels.
    std::array<double, 4> steps;
    double curvature;
    /// With the axes still those of the image.
    SliceAxes view;
  };

  void add_group(const io::OpticsGroup& optics);
  void lay_out_spectra(std::size_t number);
  [[nodiscard]] Filter filter_for(const io::ParticleImage& particle,
                                  const cryo::OpticsPhases& phases, int transform_size) const;

  const FourierOptions& options_;
  const MapGeometry& geometry_;
  std::vector<ImageGrid> grids_;
  std::vector<Group> groups_;
  /// By group: for the padded transform and, with masked beams, for the unpadded one.
  std::vector<cryo::OpticsPhases> phases_;
  std::vector<cryo::OpticsPhases> unpadded_phases_;
};

}  // namespace asterism::fourier
