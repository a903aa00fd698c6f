#pragma once

#include <span>
#include <vector>

#include "base/maths/rotation.hpp"
#include "cryo/optics_phases.hpp"
#include "fft/line_fft.hpp"
#include "io/images/map.hpp"

namespace asterism::simulate {

/// A chiral chain of Gaussians of several sizes, whose projections are known in closed form.
struct Phantom {
  /// One Gaussian.
  struct Atom {
    /// In voxels.
    Vector3 centre;
    double sigma;
    double peak;
  };

  explicit Phantom(int side);

  [[nodiscard]] io::Map map(double pixel_size) const;

  int box;
  std::vector<Atom> atoms;
};

/// One thread's buffers for making one image of a Phantom after another.
class PhantomRenderer {
 public:
  PhantomRenderer(const Phantom& phantom, const cryo::OpticsPhases& phases);

  /// What the microscope would record of the particle: off centre by its shift, through its CTF.
  void project(const io::ParticleImage& particle, std::span<float> pixels);

 private:
  void add_atom(const Phantom::Atom& atom, double x, double y);

  const Phantom& phantom_;
  const cryo::OpticsPhases& phases_;
  int box_;
  std::size_t pitch_;
  /// The half u >= 0 of the transform, as [u][v], with v in FFT order.
  std::vector<float> re_;
  std::vector<float> im_;
  fft::AlignedVector<fft::Complex> lines_;
  fft::AlignedVector<fft::Complex> transformed_;
};

}  // namespace asterism::simulate
